"""`migrate verify` from old stacks to today's. `make test-stacks` runs these."""

import random
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from verifying import old_python

TRAINING = """\
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset
data = TensorDataset(torch.randn(32, 1, 4, 4), torch.randn(32, 4, 2, 2))
grid = torch.rand(8, 4, 4, 2)
net = nn.Sequential(nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4), nn.Dropout(0.5))
optimizer = torch.optim.Adam(net.parameters(), 0.01)
for x, y in DataLoader(data, 8, shuffle=True, num_workers=2):
    optimizer.zero_grad()
    x = F.grid_sample(x, grid)
    F.mse_loss(net(x), y).backward()
    optimizer.step()
"""
PYTHON_2 = """\
import random
items = range(10)
random.shuffle(items)
print "drawn", items, random.randint(0, 1000)
half = len(items) / 4
print "half", half
"""
BERT = """\
import torch
from pytorch_pretrained_bert import BertAdam, BertConfig, BertForSequenceClassification
model = BertForSequenceClassification.from_pretrained("bert", num_labels=3)
optimizer = BertAdam(model.parameters(), lr=0.01)
for step in range(3):
    ids, labels = torch.randint(12, (4, 6)).long(), torch.randint(3, (4,)).long()
    model(ids, labels=labels).backward()
    optimizer.step()
    optimizer.zero_grad()
"""
CHECKPOINT = """\
import os, torch
from pytorch_pretrained_bert import BertConfig, BertForPreTraining
config = BertConfig(12, 8, 2, 2, 8)
os.mkdir("bert")
config.to_json_file("bert/config.json")
old = {}
for name, weight in BertForPreTraining(config).state_dict().items():
    name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
    old[name] = torch.randn(weight.shape) / 3
torch.save(old, "bert/pytorch_model.bin")
"""
IMAGES = """\
import numpy, torch
from PIL import Image
small = Image.open("photo.jpg").resize((9, 7))
torch.nn.Linear(3, 1)(torch.from_numpy(numpy.array(small)).float())
"""
UNKNOWN_INTEGERS = """\
import pickle, torch
ids = pickle.loads(pickle.dumps(torch.arange(6)))
rows = ids / 4
print(rows.tolist())
"""
KERAS = """\
import numpy as np
from keras.layers import LSTM, BatchNormalization, Dense, Dropout, Input
from keras.models import Model
given = Input((5, 3))
states = LSTM(8)(given)
scores = Dense(1)(Dropout(0.5)(BatchNormalization()(Dense(6)(states))))
model = Model(given, scores)
model.compile("adam", "mse")
x, y = np.random.randn(20, 5, 3), np.random.randn(20, 1)
def batches():
    while True:
        rows = np.random.choice(20, 8)
        yield x[rows], y[rows]
model.fit(x, y, 8, 1, 0)
model.fit_generator(batches(), 2, verbose=0)
model.train_on_batch(x, y)
model.predict(x)
"""
TF_KERAS = """\
import numpy as np, tensorflow as tf
x, y = np.random.randn(24, 4).astype("float32"), np.random.randint(0, 3, 24)
class Pairs(tf.keras.utils.Sequence):
    def __len__(self):
        return 2
    def __getitem__(self, index):
        return x[index::2] + np.random.randn(12, 4), y[index::2]
from tensorflow.keras.layers import Dense, Dropout
model = tf.keras.Sequential([Dense(8, "relu"), Dropout(0.2), Dense(3, "softmax")])
model.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
model.fit(tf.data.Dataset.from_tensor_slices((x, y)).shuffle(24).batch(10), verbose=0)
model.fit(Pairs(), epochs=2, verbose=0)
model.evaluate(x, y, verbose=0)
"""
GRAPH = """\
import numpy as np
import tensorflow as tf
x = tf.placeholder(tf.float32, [None, 4])
w = tf.Variable(tf.truncated_normal([4, 8]))
loss = tf.reduce_mean(tf.square(tf.nn.dropout(tf.matmul(x, w), 0.8) - 1))
train = tf.train.AdamOptimizer(0.01).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for step in range(3):
        session.run([train, loss], {x: np.random.randn(6, 4)})
    loss.eval({x: np.ones((2, 4))})
"""
SAVING = """\
import tensorflow as tf
tf.get_variable("w", [4, 2])
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    tf.train.Saver().save(session, "./saved")
"""
RESTORING = """\
import numpy as np
import tensorflow as tf
x = tf.placeholder(tf.float32, [None, 4])
w, head = tf.get_variable("w", [4, 2]), tf.get_variable("head", [2, 1])
loss = tf.reduce_mean(tf.square(tf.matmul(tf.matmul(x, w), head)))
train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    tf.train.Saver([w]).restore(session, "./saved")
    session.run([train, loss], {x: np.ones((2, 4))})
"""
EARLY_TF_KERAS = """\
import numpy as np, tensorflow as tf
from tensorflow.keras.layers import Dense, Dropout
x, y = np.random.randn(16, 4).astype("float32"), np.random.randn(16, 1).astype("float32")
model = tf.keras.Sequential([Dense(8, "relu", input_shape=(4,)), Dropout(0.2), Dense(1)])
model.compile("sgd", "mse")
model.fit(x, y, 8, verbose=0)
model.save_weights("model.h5")
model.train_on_batch(x, y)
model.load_weights("model.h5")
model.predict(x)
"""


def test_python_2_draws_are_carried_over(verify):
    verdict = verify("python 2.7", PYTHON_2, "--python", "2.7")
    assert (verdict["status"], verdict["compared"]) == ("same", {"printed": 2}), verdict


def test_every_recorder_is_python_2_too():
    root = Path(__file__).parents[1]
    files = [*root.glob("src/**/recorder/*.py"), *root.glob("codemods/**/recorder/*.py")]
    check = "import sys\nfor name in sys.argv[1:]: compile(open(name).read(), name, 'exec')"
    assert files
    subprocess.run([old_python("python 2.7"), "-c", check, *files], check=True)


def test_ignoring_a_silent_rule_shows_at_its_line(verify):
    verdict = verify("torch 1.0", TRAINING, "--torch", "1.0", "--ignore", "torch/align-corners")
    assert (verdict["status"], verdict["first"]["line"]) == ("different", 11), verdict
    assert verdict["suspects"][0]["rule"] == "torch/align-corners"


@pytest.mark.parametrize("release", ["1.0", "1.1"])
def test_training_is_the_same_once_the_open_version_is_settled(verify, release):
    verdict = verify(f"torch {release}", TRAINING)
    assert (verdict["status"], verdict["steps"]) == ("same", 4), verdict
    assert f"--torch {release} adds, which made the numbers agree" in verdict["notes"][-1]
    assert [change["text"].split()[0] for change in verdict["known_changes"]] == [
        "BatchNorm's",
        "Adam",
    ]


def test_an_edit_that_waits_for_a_value_is_tried(verify):
    verdict = verify("torch 1.0", UNKNOWN_INTEGERS, "--torch", "1.0")
    assert verdict["status"] == "same", verdict
    assert "that the run called for, which made the numbers agree" in verdict["notes"][-1]


def test_a_checkpoint_is_compared_and_a_new_head_carried_over(verify):
    subprocess.run([old_python("transformers 0.6"), "-c", CHECKPOINT], check=True)
    verdict = verify("transformers 0.6", BERT)
    assert (verdict["status"], verdict["steps"]) == ("same", 3), verdict
    assert (verdict["compared"]["weights"], verdict["compared"]["update"]) == (39, 3 * 41)
    evaluating = BERT.replace("optimizer = ", "model.train(torch.__version__ < '2')\noptimizer = ")
    first = verify("transformers 0.6", evaluating)["first"]
    assert (first["kind"], first["line"]) == ("mode", 8)


def test_other_pixels_are_named_but_another_filter_is_a_difference(verify):
    noise = random.Random(0).randbytes(40 * 40 * 3)
    Image.frombytes("RGB", (40, 40), noise).save("photo.jpg")
    verdict = verify("torch 1.0", IMAGES, "--pillow", "5.4")
    assert verdict["status"] == "same", verdict
    assert "JPEG decoder" in verdict["known_changes"][0]["text"]
    verdict = verify("torch 1.0", IMAGES, "--pillow", "5.4", "--ignore", "pillow/resize-filter")
    assert (verdict["status"], verdict["suspects"][0]["rule"]) == (
        "different",
        "pillow/resize-filter",
    )


def test_standalone_keras_is_followed_to_the_layer(verify):
    verdict = verify("tensorflow 1.15", KERAS, "--tensorflow", "1.15")
    assert (verdict["status"], verdict["steps"]) == ("same", 6), verdict
    assert verdict["compared"]["loss"] == 6
    ignored = "tensorflow/recurrent-defaults"
    verdict = verify(
        "tensorflow 1.15", KERAS, "--tensorflow", "1.15", "--ignore", ignored, "--steps", "1"
    )
    assert (verdict["first"]["line"], verdict["first"]["name"]) == (5, "LSTM_1"), verdict
    assert verdict["suspects"][0]["rule"] == ignored


def test_datasets_and_sequences_agree_on_keras_3(verify):
    verdict = verify("tensorflow 2.4", TF_KERAS, "--tensorflow", "2.4")
    assert (verdict["status"], verdict["compared"]["loss"]) == ("same", 7), verdict


def test_a_graph_is_followed_through_its_runs(verify):
    verdict = verify("tensorflow 1.15", GRAPH, "--tensorflow", "1.15")
    assert verdict["status"] == "same", verdict
    assert verdict["compared"] == {"input": 4, "output": 4, "loss": 3, "update": 3}
    other_rate = GRAPH.replace("0.01", "0.01 if tf.__version__ < '2' else 0.011")
    first = verify("tensorflow 1.15", other_rate, "--tensorflow", "1.15")["first"]
    assert (first["kind"], first["line"], first["step"]) == ("update", 10, 1)


def test_restored_weights_are_compared_and_not_carried_over(verify):
    for name in ("saved", "other"):
        saving = SAVING.replace("saved", name)
        subprocess.run([old_python("tensorflow 1.15"), "-c", saving], check=True)
    verdict = verify("tensorflow 1.15", RESTORING, "--tensorflow", "1.15")
    assert (verdict["status"], verdict["compared"]["weights"]) == ("same", 1), verdict
    other = RESTORING.replace('"./saved"', '"./saved" if tf.__version__ < "2" else "./other"')
    first = verify("tensorflow 1.15", other, "--tensorflow", "1.15")["first"]
    assert (first["kind"], first["line"]) == ("weights", 9)


def test_the_keras_of_tensorflow_1_is_followed(verify):
    verdict = verify("tensorflow 1.15", EARLY_TF_KERAS, "--tensorflow", "1.15")
    assert (verdict["status"], verdict["steps"]) == ("same", 3), verdict
    assert (verdict["compared"]["loss"], verdict["compared"]["weights"]) == (3, 4)
