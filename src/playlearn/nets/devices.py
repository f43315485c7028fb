"""Where networks train. Replay, play and every file stay on the CPU."""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor

from playlearn.core.errors import UserError
from playlearn.core.game import Array
from playlearn.nets.settings import Device

# Multiplications for each observation. With fewer, the trips to a GPU should cost what it saves.
_WORTH_A_GPU = 2_000_000


def choose_device(wish: Device | Literal["auto"], convolution_work: int) -> Device:
    if wish == "auto":
        return at_hand("cuda" if convolution_work >= _WORTH_A_GPU else "cpu")
    require_device(wish)
    return wish


def require_device(wish: str) -> None:
    if wish == "cuda" and not torch.cuda.is_available():
        cause = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        raise UserError(
            f"The device is cuda, but PyTorch {torch.__version__} {cause}. Use --device cpu, or "
            "a CUDA build of PyTorch on a machine with an NVIDIA GPU."
        )


def at_hand(chosen: str) -> Device:
    """A run that began on a GPU goes on without one."""
    return "cuda" if chosen == "cuda" and torch.cuda.is_available() else "cpu"


def sender(device: Device) -> Callable[[Array], Tensor]:
    """A function that puts an array on `device`, at no extra cost if that is the CPU."""
    if device == "cpu":
        return torch.from_numpy
    return lambda array: torch.from_numpy(array).to(device)
