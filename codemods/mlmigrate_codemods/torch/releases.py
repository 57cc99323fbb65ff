"""torch's releases, and the names that tell them apart."""

RELEASES = (
    *(f"0.{minor}" for minor in range(1, 5)),
    *(f"1.{minor}" for minor in range(14)),
    *(f"2.{minor}" for minor in range(14)),
)

INTRODUCED = {
    **dict.fromkeys([".item", ".requires_grad_", "torch.no_grad", "torch.enable_grad"], "0.4"),
    **dict.fromkeys(["torch.set_grad_enabled", "torch.device", "torch.where"], "0.4"),
    **dict.fromkeys(["torch.is_grad_enabled", "torch.nn.utils.clip_grad_norm_"], "0.4"),
    **dict.fromkeys(["torch.nn.init.constant_", "torch.nn.init.xavier_uniform_"], "0.4"),
    **dict.fromkeys(["torch.nn.init.normal_", "torch.nn.init.kaiming_normal_"], "0.4"),
    **dict.fromkeys([".bool", "torch.bool", "torch.BoolTensor"], "1.2"),
    "torch.arange": "0.1",
    "torch.matmul": "0.2",
    "torch.optim.lr_scheduler": "0.2",
    "torch.distributions": "0.3",
    **dict.fromkeys(["torch.linalg", "torch.fft.rfft", "torch.fft.fft"], "1.7"),
    "torch.cuda.amp": "1.6",
    "torch.amp": "1.12",
    "torch.inference_mode": "1.9",
    "torch.compile": "2.0",
}
