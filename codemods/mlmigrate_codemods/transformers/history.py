"""What dates transformers code, under each of the library's three names."""

from pathlib import Path

from mlmigrate.api import History

HISTORY = History(
    packages={
        "transformers": None,
        "pytorch-transformers": "transformers",
        "pytorch-pretrained-bert": "transformers",
    },
    table=Path(__file__).with_name("releases.tsv"),
    idioms={
        "pytorch_pretrained_bert*": "..0.6",
        "pytorch_transformers*": "1.0..1.2",
        "transformers": "2.0..",
        "transformers.models*": "4.0..",
        "transformers.BitsAndBytesConfig": "4.27..",
        "transformers.GenerationConfig": "4.26..",
        "transformers.*TrainingArguments(eval_strategy=)": "4.41..",
        "transformers.*Trainer(processing_class=)": "4.46..",
        ".apply_chat_template()": "4.34..",
        ".*encode_plus()": "..4.57",
        "*(pad_to_max_length=)": "..4.57",
        ".post_init()": "4.13..",
    },
    spans={"pytorch-pretrained-bert": "0.6..0.6", "pytorch-transformers": "1.0..1.2"},
    companions={"2.0..4.20": ["protobuf<3.21"]},
)
