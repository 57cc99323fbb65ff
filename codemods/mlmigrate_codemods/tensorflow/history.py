"""What dates TensorFlow and Keras code, and what the old releases run with."""

from pathlib import Path

from mlmigrate.api import History

HISTORY = History(
    packages={"tensorflow": None, "tensorflow-cpu": None, "tensorflow-gpu": "tensorflow"},
    table=Path(__file__).with_name("releases.tsv"),
    idioms={
        "*(nb_epoch=)": "..1.15",
        "*keras.optimizers.*(lr=)": "..2.15",
        ".fit_generator()": "..2.15",
        "tensorflow.keras*": "1.4..",
        "tensorflow.function": "1.14..",
        "tf_keras*": "2.14..",
        "keras.ops*": "2.16..",
    },
    spans={"keras<2.3": "..1.15", "keras>=2.3,<2.6": "1.14..2.5", "keras>=3": "2.16.."},
    companions={
        "..1.13": ["keras<2.3"],
        "1.14..2.2": ["keras<2.4"],
        "..2.3": ["numpy<1.19", "h5py<3"],
        "2.4..2.6": ["numpy<1.20"],
        "2.7..2.13": ["numpy<1.24"],
        "2.14..2.17": ["numpy<2"],
        "..2.9": ["protobuf<3.21"],
    },
    needs={"tf_keras": "tf-keras", "TF_USE_LEGACY_KERAS": "tf-keras"},
    bundled=["keras", "tensorboard", "protobuf", "h5py"],
)
