"""What dates torchvision code."""

from pathlib import Path

from mlmigrate.api import History, Release

HISTORY = History(
    packages={"torchvision": None},
    table=Path(__file__).with_name("releases.tsv"),
    unlisted={
        "0.1": Release("torchvision==0.1.9", "2017-01-18"),
        "0.2": Release("torchvision==0.2.1", "2017-12-05"),
    },
    idioms={
        "torchvision.models.*(weights=)": "0.13..",
        "torchvision.models.*_Weights*": "0.13..",
        "torchvision.transforms.*(antialias=)": "0.10..",
    },
    companions={"..0.4": ["pillow<7"]},
)
