"""The check that ONNX Runtime plays as PyTorch does."""

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
import torch

from playlearn.core.errors import RunError
from playlearn.core.game import Array
from playlearn.runs.export.description import ACTION, INPUT
from playlearn.runs.export.graph import Graph

# The two round differently. These are shares of a dial's range and of the ratings' size.
_DIAL_TOLERANCE, _TIE = 1e-3, 1e-5


def require_same_actions(model: bytes, graph: Graph, samples: Array) -> None:
    """In one batch and one at a time. Of two options that tie, either will do."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    inputs = graph.as_input(samples)
    together = session.run([ACTION], {INPUT: inputs})[0]
    apart = np.concatenate([session.run([ACTION], {INPUT: row[None]})[0] for row in inputs])
    with torch.inference_mode():
        agree = _dials_agree if graph.controls.dials else _choices_agree
        same = np.logical_and(*(agree(graph, samples, found) for found in (together, apart)))
    if wrong := np.count_nonzero(~same.reshape(len(samples), -1).all(1)):
        raise RunError(
            f"ONNX Runtime chose another action than the player for {wrong} of {len(samples)} "
            "observations, so no file was written. Try the versions of onnxruntime, onnxscript "
            "and torch in playlearn's constraints.txt."
        )


def _dials_agree(graph: Graph, samples: Array, found: Array) -> Array:
    dials = graph.strategy.forward(torch.from_numpy(samples))
    low, high = (graph.for_game(dials + side * 2 * _DIAL_TOLERANCE).numpy() for side in (-1, 1))
    within: Array = (low <= found) & (found <= high)
    return within


def _choices_agree(graph: Graph, samples: Array, found: Array) -> Array:
    obs = torch.from_numpy(samples)
    best, ratings = graph.strategy.forward(obs), graph.ratings(obs)
    top = ratings.amax(-1, keepdim=True)
    tied = ratings >= top - _TIE * (1 + top.abs())
    same: Array = graph.for_game(best).numpy() == found
    for option in tied.flatten(0, -2).any(0).nonzero()[:, 0].tolist():
        same |= graph.for_game(best.where(~tied[..., option], option)).numpy() == found
    return same
