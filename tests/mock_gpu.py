"""A GPU in name only: its tensors compute on the CPU, under CUDA's rules about devices."""

import contextlib
from unittest import mock

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode, resolve_name
from torch.utils._pytree import tree_leaves

# These may be given tensors from both devices, and make none.
CROSSING = {"copy_", "__set__", "_has_compatible_shallow_copy_type"}
# These take the lengths of sequences as their second argument, which must be on the CPU.
PACKING = {"_pack_padded_sequence", "lstm"}


def on_gpu(tensor):
    return hasattr(tensor.untyped_storage(), "on_gpu")


def tensors(tree):
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, Tensor)]


def marked(result):
    for tensor in tensors(result):
        tensor.untyped_storage().on_gpu = True
    return result


def is_cuda(argument):
    return isinstance(argument, str | torch.device) and str(argument).startswith("cuda")


class MockGPU(TorchFunctionMode):
    operations = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        given = tensors((args, kwargs))
        if name == "_parse_to":
            return function(*args, **kwargs)
        if name == "to" and any(map(is_cuda, args)):
            return args[0] if on_gpu(args[0]) else marked(args[0].clone())
        if is_cuda(kwargs.get("device")):
            return marked(function(*args, **kwargs | {"device": "cpu"}))
        if name in CROSSING or not any(map(on_gpu, given)):
            return function(*args, **kwargs)
        if name == "__get__":
            answers = {"device": torch.device("cuda"), "is_cuda": True, "is_cpu": False}
            asked = resolve_name(function).split(".")[-2]
            return answers[asked] if asked in answers else function(*args)
        if name == "cpu" or (name == "numpy" and kwargs.get("force")):
            return function(args[0].clone(), **kwargs)
        assert name not in ("numpy", "__array__"), "NumPy cannot read a tensor on a GPU."
        if name in PACKING:
            assert not on_gpu(given.pop(1)), f"{name} takes its lengths on the CPU."
        # A single number may stay on the CPU, except as a fused optimiser's count of steps.
        strays = [each for each in given if not on_gpu(each) and (each.ndim or "fused" in name)]
        assert not strays, f"{name} was given tensors on both devices."
        self.operations += 1
        result = function(*args, **kwargs)
        marked(result[0] if name == "_pack_padded_sequence" else result)
        return result


@contextlib.contextmanager
def mock_gpu():
    with (
        mock.patch.multiple(
            torch.cuda,
            is_available=lambda: True,
            is_bf16_supported=lambda: True,
            current_device=lambda: 0,
            get_rng_state=mock.Mock(),
            set_rng_state=mock.Mock(),
            manual_seed=mock.Mock(),
        ),
        mock.patch.object(torch.backends.cudnn, "is_acceptable", return_value=False),
        MockGPU() as gpu,
    ):
        yield gpu
