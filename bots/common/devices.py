"""Where torch computes, and in which precision."""

import torch


def best_device() -> str:
    """Return "cuda" if there is a GPU. Apple's is not used, as two threads cannot share it."""
    return "cuda" if torch.cuda.is_available() else "cpu"


def quickest_dtype(device: str) -> torch.dtype:
    """bfloat16 is three times as fast where the hardware has it, and far slower where not."""
    has_it = device != "cpu" or torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if has_it else torch.float32
