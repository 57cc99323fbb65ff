"""Pretend GPUs: torch's own DataParallel, with the copies between devices done on the CPU."""

import importlib

import torch


def pretend_devices(monkeypatch, count):
    """How inputs are paired up, modules replicated and outputs collected stays torch's code."""
    wrapper, primitives = torch.nn.DataParallel, torch.nn.parallel._functions
    replication = importlib.import_module("torch.nn.parallel.replicate")

    def construct(self, module, device_ids=None, output_device=None, dim=0):
        torch.nn.Module.__init__(self)
        self.module, self.dim, self.output_device = module, dim, 0
        self.device_ids = list(device_ids or range(count))
        self.src_device_obj = torch.device("cpu")

    def one_after_another(self, replicas, inputs, keywords):
        return [run(*args, **kw) for run, args, kw in zip(replicas, inputs, keywords, strict=True)]

    def copies(tensors, devices, detach=False):
        return [[t.detach().clone() if detach else t.clone() for t in tensors] for _ in devices]

    def cut(devices, sizes, dim, batch):
        return batch.chunk(len(devices), dim)

    def join(device, dim, *parts):
        are_scalars = not any(part.dim() for part in parts)
        return torch.stack(parts) if are_scalars else torch.cat(parts, dim)

    monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
    monkeypatch.setattr(wrapper, "__init__", construct)
    monkeypatch.setattr(wrapper, "parallel_apply", one_after_another)
    monkeypatch.setattr(replication, "_broadcast_coalesced_reshape", copies)
    monkeypatch.setattr(primitives.Scatter, "apply", cut)
    monkeypatch.setattr(primitives.Gather, "apply", join)
