"""The names that moved, and those that are gone."""

from pathlib import Path

from mlmigrate.api import Moves, Removals


def _within(package: str, rows: dict[str, str | None]) -> dict[str, str | None]:
    prefix = f"torchvision.{package}."
    return {prefix + old: new and prefix + new for old, new in rows.items()}


def _moved(old: str, new: str | None, names: str) -> dict[str, str | None]:
    return {f"torchvision.{old}.{name}": new and f"{new}.{name}" for name in names.split()}


def _taken_from(source: str, modules: str) -> dict[str, str | None]:
    """A name that model modules imported for their own use, and projects from them."""
    name = source.rpartition(".")[2]
    return {f"torchvision.models.{module}.{name}": source for module in modules.split()}


_FUNCTIONAL = "torchvision.transforms.functional"
_FIRST_MODELS = "alexnet densenet inception resnet squeezenet vgg"
_LATER_MODELS = (
    "googlenet mnasnet mobilenet mobilenetv2 mobilenetv3 shufflenetv2 video.resnet "
    "segmentation.segmentation detection.faster_rcnn detection.keypoint_rcnn detection.mask_rcnn "
    "detection.retinanet detection.ssd detection.ssdlite"
)
_SEGMENTERS = (
    "fcn_resnet50 fcn_resnet101 deeplabv3_resnet50 deeplabv3_resnet101 "
    "deeplabv3_mobilenet_v3_large lraspp_mobilenet_v3_large"
)
_SAME_IN_PUBLIC = (
    "rgb_to_grayscale hflip vflip crop adjust_brightness adjust_contrast adjust_gamma adjust_hue "
    "adjust_saturation adjust_sharpness autocontrast convert_image_dtype equalize invert "
    "posterize solarize get_dimensions get_image_num_channels get_image_size"
)
_IMAGE_QUERIES: dict[str, str | None] = {
    f"{module}._{name}": f"functional.{name}"
    for module in ("functional", "functional_pil", "functional_tensor", "transforms")
    for name in ("get_image_size", "get_image_num_channels")
}

MOVES = Moves(
    "torchvision",
    {
        "0.2": _within(
            "transforms",
            {
                "Scale": "Resize",
                "RandomSizedCrop": "RandomResizedCrop",
                "transforms.Scale": "transforms.Resize",
                "transforms.RandomSizedCrop": "transforms.RandomResizedCrop",
                "functional.scale": "functional.resize",
            },
        ),
        "0.3": {
            **_taken_from("torch.utils.model_zoo", _FIRST_MODELS),
            "torchvision.models.vgg.cfg": "torchvision.models.vgg.cfgs",
        },
        "0.9": _moved(
            "models.mobilenet", "torchvision.models.mobilenetv2", "InvertedResidual _make_divisible"
        ),
        "0.11": {
            **_taken_from(
                "torch.hub.load_state_dict_from_url", f"utils {_FIRST_MODELS} {_LATER_MODELS}"
            ),
            **_within("transforms", _IMAGE_QUERIES),
        },
        "0.12": {
            **_moved("ops.misc", "torch.nn", "Conv2d ConvTranspose2d BatchNorm2d"),
            **_moved(
                "models.segmentation.segmentation", "torchvision.models.segmentation", _SEGMENTERS
            ),
        },
        "0.13": {
            **_within("models.detection", {"SSD": "ssd.SSD"}),
            **_taken_from(
                "torchvision.models.detection.backbone_utils.resnet_fpn_backbone",
                "detection.faster_rcnn detection.keypoint_rcnn detection.mask_rcnn "
                "detection.retinanet",
            ),
        },
        "0.15": {
            **_within(
                "transforms",
                {"functional_tensor": "_functional_tensor", "functional_pil": "_functional_pil"},
            ),
            **_moved("transforms.functional_tensor", _FUNCTIONAL, _SAME_IN_PUBLIC),
            # The private modules lack these, or give their arguments another meaning.
            **_moved("transforms.functional_tensor", None, "resize center_crop five_crop ten_crop"),
            **_moved("transforms.functional_pil", None, "resize"),
        },
        "0.16": {
            "torchvision.datapoints": "torchvision.tv_tensors",
            "torchvision.datapoints.BoundingBox": None,
            **_within(
                "transforms.v2",
                {
                    "ToImageTensor": "ToImage",
                    "ToImagePIL": "ToPILImage",
                    "ClampBoundingBox": "ClampBoundingBoxes",
                    "SanitizeBoundingBox": "SanitizeBoundingBoxes",
                },
            ),
        },
    },
)

_CONV_BLOCK = (
    "Use `torchvision.ops.Conv2dNormActivation` with `activation_layer=nn.ReLU6`, which was the "
    "default here. Its fifth parameter is `padding`, so pass `groups` by name."
)
_VIDEO = "Decode and encode video with TorchCodec or PyAV."
_EMPTY_BATCHES = "torch handles empty batches itself now: call `F.interpolate` and drop this."
_PUBLIC = f"Use the function of `{_FUNCTIONAL}`."
_ADVICE = {
    **{
        f"models.{package}{module}.{name}": _CONV_BLOCK
        for package in ("", "quantization.")
        for module in ("mobilenet", "mobilenetv2", "mobilenetv3")
        for name in ("ConvBNReLU", "ConvBNActivation")
    },
    **dict.fromkeys(["io.read_video", "io.read_video_timestamps", "io.write_video"], _VIDEO),
    **dict.fromkeys(["io.VideoReader", "io.video_reader", "io._video_opt"], _VIDEO),
    **dict.fromkeys(["ops._new_empty_tensor", "ops.misc._output_size"], _EMPTY_BATCHES),
    **dict.fromkeys(["transforms.functional_tensor", "transforms.functional_pil"], _PUBLIC),
    "transforms.functional_tensor.resize": f"Use `{_FUNCTIONAL}.resize` with `antialias=False`.",
    "transforms.functional._is_tensor_image": "Write `torch.is_tensor(x) and x.dim() == 3`.",
    "transforms.transforms._pil_interpolation_to_str": "An `InterpolationMode` has a `name`.",
    "transforms.v2.ConvertDtype": "Use `ToDtype` with `scale=True`.",
    "datapoints": "Use `torchvision.tv_tensors`.",
    "datapoints.BoundingBox": "Use `tv_tensors.BoundingBoxes`; `spatial_size` is `canvas_size`.",
    "datasets.Kinetics400": "Use `Kinetics` with `num_classes='400'`; its clips are TCHW.",
    "datasets.utils.gen_bar_updater": "Use `download_url`, which shows its own progress.",
    "datasets.utils.makedir_exist_ok": "Use `os.makedirs` with `exist_ok=True`.",
    "models.mobilenetv3.SqueezeExcitation": (
        "Use `torchvision.ops.SqueezeExcitation`, which takes the number of squeezed channels, "
        "with `scale_activation=nn.Hardsigmoid`."
    ),
    "models.segmentation.segmentation": "The builders are in `torchvision.models.segmentation`.",
    "models.utils": "Take `load_state_dict_from_url` from `torch.hub`.",
}

REMOVALS = Removals(
    "torchvision",
    Path(__file__).parents[1] / "removed.tsv",
    {f"torchvision.{name}": advice for name, advice in _ADVICE.items()},
)
