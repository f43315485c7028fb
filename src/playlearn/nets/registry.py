"""The encoders that net.encoder can name. "auto" is convolutions for a picture, or else none."""

from playlearn.core.errors import unknown
from playlearn.nets.attention import AttentionLSTM
from playlearn.nets.contract import Reader

READERS: dict[str, type[Reader] | None] = {
    "auto": None,
    "attention": AttentionLSTM,
}


def find_reader(name: str) -> type[Reader] | None:
    if name not in READERS:
        raise unknown("net.encoder", name, READERS)
    return READERS[name]
