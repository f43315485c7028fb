"""A trained player as an ONNX file, which a game can run without playlearn or PyTorch."""

from pathlib import Path

from playlearn.core.errors import UserError, require_extra
from playlearn.core.game import Array
from playlearn.runs.export.description import describe, facts
from playlearn.runs.export.graph import Graph
from playlearn.runs.policy import Policy
from playlearn.runs.storage import write_atomically


def export_policy(policy: Policy, samples: Array, out: Path) -> str:
    """Write `out` if it acts as `policy` does on `samples`. Returns how to use it."""
    require_extra("onnx", "Export", "onnx", "onnxruntime", "onnxscript")
    from playlearn.runs.export.comparison import require_same_actions

    if out.suffix.lower() != ".onnx" or out.is_dir():
        raise UserError(f"Export writes a file whose name ends in .onnx, which {out} is not.")
    if not out.parent.is_dir():
        raise UserError(f"There is no folder {out.parent} to write {out.name} in.")
    graph, description = Graph(policy), describe(policy)
    graph.require_fitting(samples)
    model = graph.convert(samples, {"description": description} | facts(policy))
    require_same_actions(model, graph, samples)
    write_atomically(out, model)
    return (
        f"Wrote {out}. ONNX Runtime chose the player's action for all {len(samples)} "
        f"observations from its run.\n\n{description}"
    )
