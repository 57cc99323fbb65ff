import ast

from mlmigrate.api import Match, Node, fix, rule

_VISION = (
    "Beit ChineseCLIP CLIP ConditionalDetr ConvNext DeformableDetr DeiT Detr Donut DPT Flava GLPN "
    "ImageGPT LayoutLMv2 LayoutLMv3 Levit MaskFormer MobileNetV1 MobileNetV2 MobileViT OwlViT "
    "Perceiver PoolFormer Segformer VideoMAE Vilt ViT Yolos"
)


@rule(
    "transformers/image-processor",
    on=[f"transformers.{family}FeatureExtractor" for family in _VISION.split()],
    changed="5.0",
    errors=["ImportError: cannot import name 'ViTFeatureExtractor' from 'transformers'"],
)
def image_processor(node: Node) -> Match | None:
    """Use a vision model's image processor for its feature extractor.

    It resizes with torchvision where that is installed, so pixels may differ slightly.

        -from transformers import ViTFeatureExtractor
        -prepare = ViTFeatureExtractor.from_pretrained('vit')
        +from transformers import ViTImageProcessor
        +prepare = ViTImageProcessor.from_pretrained('vit')
    """
    if isinstance(node.ast, ast.alias):
        return None
    new = str(node.qualname).replace("FeatureExtractor", "ImageProcessor")
    return fix(node, f"`{node.qualname}` is now `{new}`.", node.rename(new), safe=False)
