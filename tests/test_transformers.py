"""What the cases of the transformers pack cannot show: messages, and changes that go together."""

import pytest

import mlmigrate
from cases import lay_out

MASKING = """\
from transformers import RobertaTokenizer
tokenizer = RobertaTokenizer.from_pretrained('vocabulary')
ids = tokenizer(['a'], return_tensors='pt')['input_ids']
ids[ids.bernoulli().bool()] = 3
"""
TRAINING = """\
from tokenizers import ByteLevelBPETokenizer
ByteLevelBPETokenizer().train([], special_tokens=['<s>', '<pad>', '</s>', '<unk>', '<mask>'])
"""


@pytest.mark.parametrize(
    "source",
    [
        {"vocabulary/vocab.json": '{"<unk>": 3, "<mask>": 4}'},
        {"vocabulary/vocab.txt": "<s>\n<pad>\n</s>\n<unk>\n<mask>\n"},
        {"train_tokenizer.py": TRAINING},
    ],
    ids=lambda source: next(iter(source)),
)
def test_a_hard_coded_id_is_reported_with_the_true_one(source, project):
    lay_out(project, {"main.py": MASKING, **source})

    (finding,) = mlmigrate.plan(project, {"transformers": "5.27"}).findings

    assert "`tokenizer.mask_token_id`" in finding.message
    assert "3 is `<unk>` and `<mask>` is 4" in finding.evidence


def test_the_package_is_not_renamed_without_the_calls_in_other_files(project):
    files = {
        "load.py": "from pytorch_transformers import BertModel\nbert = BertModel(None)\n",
        "main.py": "from load import bert\ndef run(a, b):\n    return bert(a, b)[0]\n",
    }
    lay_out(project, files)
    plan = mlmigrate.plan(project, {"transformers": "1.x"})

    plan.only(fix for fix in plan.fixes if fix.rule == "transformers/package").write()

    assert "bert(a, token_type_ids=b)" in (project / "main.py").read_text()
