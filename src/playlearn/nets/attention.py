"""An encoder for tables of objects: an LSTM reads each category's list, and another attends."""

import contextlib

import torch
from torch import Tensor, nn
from torch.backends import cudnn
from torch.nn.utils.rnn import pack_padded_sequence

from playlearn.core.game import Spec
from playlearn.core.tables import CATEGORY, COLUMNS, PRESENT, X
from playlearn.nets.contract import Reader
from playlearn.nets.settings import NetSettings


class AttentionLSTM(Reader):
    """Flattened tables [batch, rows * COLUMNS] to [batch, width], after Vinyals et al. (2016).

    Absent rows are never read and empty categories get no attention, so neither changes anything.
    """

    reads_tables = True

    def __init__(self, spec: Spec, settings: NetSettings) -> None:
        super().__init__(spec, settings)
        categories = spec.categories
        self.width, self._steps = settings.attention_width, settings.attention_steps
        numbers, embedding = COLUMNS - X, settings.embedding
        self.maps = nn.Parameter(torch.randn(categories, numbers, embedding) / numbers**0.5)
        self.offsets = nn.Parameter(torch.randn(categories, embedding))
        self.reader = nn.LSTM(embedding, self.width, num_layers=2)
        self.attender = nn.LSTMCell(self.width, self.width)

    def forward(self, tables: Tensor) -> Tensor:
        return self.attend(tables)[0]

    def attend(self, tables: Tensor) -> tuple[Tensor, Tensor]:
        """The encoding, and each step's weight on each category: [batch, steps, categories]."""
        summarise = self._summarise_padded if torch.compiler.is_exporting() else self._summarise
        summaries, filled = summarise(tables.unflatten(1, (-1, COLUMNS)))
        # A finite penalty, and not infinity, keeps a table with no objects from giving NaN.
        penalty = -1e9 * ~filled
        output = cell = summaries.new_zeros(tables.shape[0], self.width)
        weights = []
        for _ in range(self._steps):
            weights.append(((summaries * cell[:, None]).sum(2) + penalty).softmax(1) * filled)
            output, cell = self.attender(
                (weights[-1][..., None] * summaries).sum(1), (output, cell)
            )
        return output, torch.stack(weights, 1)

    def _summarise(self, tables: Tensor) -> tuple[Tensor, Tensor]:
        """Each list's vector [batch, categories, width], and which lists have any objects."""
        batch, categories = len(tables), len(self.maps)
        summaries = tables.new_zeros(batch * categories, self.width)
        owner, row = tables[..., PRESENT].nonzero(as_tuple=True)
        things = tables[owner, row]
        category = self._category(things)
        lists, order = (owner * categories + category).sort(stable=True)
        lengths = lists.bincount(minlength=len(summaries))
        if len(things):
            category, numbers = category[order], things[order, None, X:]
            embedded = (numbers @ self.maps.index_select(0, category)).squeeze(1)
            embedded = embedded + self.offsets.index_select(0, category)
            used, which, sizes = lists.unique_consecutive(return_inverse=True, return_counts=True)
            place = torch.arange(len(lists), device=lists.device) - (sizes.cumsum(0) - sizes)[which]
            padded = embedded.new_zeros(int(sizes.max()), len(used), embedded.shape[1])
            padded[place, which] = embedded
            packed = pack_padded_sequence(padded, sizes.cpu(), enforce_sorted=False)
            # cuDNN wants the weights in a block of its own, and cannot learn in evaluation mode.
            with cudnn.flags(enabled=False) if padded.is_cuda else contextlib.nullcontext():
                _, (last, _) = self.reader(packed)
            summaries = summaries.index_copy(0, used, last[-1])
        return summaries.view(batch, categories, -1), (lengths > 0).view(batch, categories)

    def _summarise_padded(self, tables: Tensor) -> tuple[Tensor, Tensor]:
        """`_summarise` for an exported graph, in which no shape may depend on the values."""
        categories, rows = len(self.maps), tables.shape[1]
        belongs = self._category(tables)[:, None] == torch.arange(categories)[:, None]
        member = belongs & (tables[:, None, :, PRESENT] != 0)
        # [batch, categories, rows]: each list's own rows in order, then all the others.
        order = (torch.arange(rows) + rows * ~member).float().argsort(2)
        lists = tables[torch.arange(tables.shape[0])[:, None, None], order, X:]
        embedded = lists @ self.maps + self.offsets[:, None]
        lengths = member.sum(2)
        sequences = embedded.flatten(0, 1).transpose(0, 1)
        last = _onnx_lstm(self.reader, sequences, lengths.flatten().clamp(min=1).int())
        return last.view(-1, categories, self.width), lengths > 0

    def _category(self, things: Tensor) -> Tensor:
        return things[..., CATEGORY].long().sub(1).clamp(0, len(self.maps) - 1)


def _onnx_lstm(lstm: nn.LSTM, sequences: Tensor, lengths: Tensor) -> Tensor:
    """Each sequence's last output, by ONNX's own operator, which does not read the padding."""
    steps, count, width = sequences.shape[0], sequences.shape[1], lstm.hidden_size
    # ONNX orders the gates input, output, forget, cell.
    gates = torch.arange(4 * width).view(4, -1)[[0, 3, 1, 2]].flatten()
    for layer in range(lstm.num_layers):
        inputs, states, *biases = (
            getattr(lstm, f"{name}_l{layer}")[gates][None]
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        outputs, last = torch.onnx.ops.symbolic_multi_out(
            "LSTM",
            [sequences, inputs, states, torch.cat(biases, 1), lengths],
            {"hidden_size": width},
            dtypes=[sequences.dtype] * 2,
            shapes=[(steps, 1, count, width), (1, count, width)],
        )
        sequences = outputs[:, 0]
    return last[0]
