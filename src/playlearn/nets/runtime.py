"""PyTorch's global state, borrowed and put back, since the process may be the user's."""

import contextlib
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn


@contextlib.contextmanager
def seeded(rng: np.random.Generator, gpu: bool = False) -> Iterator[None]:
    seed = int(rng.integers(2**63))
    with torch.random.fork_rng(devices=[torch.cuda.current_device()] if gpu else []):
        torch.default_generator.manual_seed(seed)
        if gpu:
            torch.cuda.manual_seed(seed)
        yield


@contextlib.contextmanager
def using_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    # Setting the count empties a cache of PyTorch's, even if it is the same.
    if threads == before:
        yield
        return
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextlib.contextmanager
def computing(threads: int | None) -> Iterator[None]:
    # Unused inputs leave numbers that decay into denormals, which some CPUs handle very slowly.
    torch.set_flush_denormal(True)
    try:
        with using_threads(threads or 1):
            yield
    finally:
        torch.set_flush_denormal(False)


@contextlib.contextmanager
def dropping(network: nn.Module, dropout: float, rng: np.random.Generator) -> Iterator[None]:
    """Networks rest in evaluation mode. Within this, dropout is on and drawn from `rng`."""
    if not dropout:
        yield
        return
    with seeded(rng, next(network.parameters()).is_cuda):
        network.train()
        yield
        network.eval()
