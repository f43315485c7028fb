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
        member = (belongs & (tables[:, None, :, PRESENT] != 0)).float()
        # [batch, categories, place in the list, row]
        chosen = member.cumsum(2)[:, :, None] == torch.arange(1.0, rows + 1)[:, None]
        lists = (chosen * member[:, :, None]) @ tables[:, None, :, X:]
        embedded = lists @ self.maps + self.offsets[:, None]
        read, _ = self.reader(embedded.flatten(0, 1).transpose(0, 1))
        lengths = member.sum(2)
        last = torch.arange(1.0, rows + 1)[:, None] == lengths.flatten()
        return (read * last[..., None]).sum(0).view(-1, categories, self.width), lengths > 0

    def _category(self, things: Tensor) -> Tensor:
        return things[..., CATEGORY].long().sub(1).clamp(0, len(self.maps) - 1)
