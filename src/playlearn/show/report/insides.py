"""What the agent sees, and what its network makes of it."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from playlearn.core.game import Array
from playlearn.games.slingshot.kinds import Category
from playlearn.runs.exhibits import read_still
from playlearn.runs.policy import Policy
from playlearn.show.dossier import Dossier
from playlearn.show.picture import seen_pictures
from playlearn.show.report.rendering import image_uri, number
from playlearn.vision.kinds import USUAL_HEIGHT, USUAL_WIDTH
from playlearn.vision.tabulation import CATEGORIES

_MOST_NUMBERS, _MOST_FILTERS, _MOST_UNIT_PICTURES, _MOST_CELLS = 24, 32, 8, 512
_ATTENDED_SAMPLES = 32
_NEGATIVE, _ZERO, _POSITIVE = (37, 99, 235), (247, 247, 245), (226, 88, 34)


class Bar(NamedTuple):
    label: str
    share: float
    text: str
    note: str = ""


class View(NamedTuple):
    """Pictures are data URIs."""

    caption: str
    screen: str | None
    pictures: list[str]
    numbers: list[Bar]


class Weights(NamedTuple):
    title: str
    note: str
    pictures: list[str]


def view(run: Dossier, policy: Policy) -> View | None:
    sight, still = policy.sight, read_still(run.folder)
    if still:
        screen, seen = still
    elif run.samples is not None and not (sight.layout or sight.aiming):
        screen, seen = None, run.samples[-1]
    else:
        return None
    caption = f"The agent sees {sight.describe()}."
    pictures, numbers = seen_pictures(seen, sight), []
    if sight.layout:
        caption += " Each kind has a colour, lines show motion, and the avatar is filled."
    elif sight.obs == "pixels" and len(pictures) > 1:
        caption += " The oldest frame is first."
    elif not pictures:
        values = seen.ravel().astype(float)
        others = seen if run.samples is None else run.samples
        rows = np.vstack([values, others.reshape(-1, len(values))])[:, :_MOST_NUMBERS]
        shares = (rows[0] - rows.min(0)) / np.maximum(np.ptp(rows, axis=0), 1e-12)
        numbers = [
            Bar(f"#{index}", share, number(values[index])) for index, share in enumerate(shares)
        ]
        first = f" These are the first {_MOST_NUMBERS}." * (len(values) > _MOST_NUMBERS)
        caption += f"{first} Each bar spans the range seen in training."
    screen_uri = None if screen is None else image_uri(Image.fromarray(screen))
    return View(caption, screen_uri, list(map(image_uri, pictures)), numbers)


def first_layer(policy: Policy) -> Weights:
    weights, key = policy.weights, "Orange is positive and blue is negative."
    if (filters := weights.get("network.encoder.convolutions.0.weight")) is not None:
        note = f"Each is one filter, with its frames side by side. {key}"
        return Weights("First-layer filters", note, list(map(_strip, filters[:_MOST_FILTERS])))
    if (maps := weights.get("network.encoder.attention.maps")) is not None:
        matrix = maps.reshape(-1, maps.shape[-1]).T
        note = "A column for each number of each category, and a row for each unit."
    else:
        matrix = weights["network.encoder.dense.0.weight"]
        matrix = matrix.T if policy.config.net.sparse else matrix
        if policy.sight.obs == "pixels":
            strongest = np.argsort(-np.einsum("ij,ij->i", matrix, matrix))[:_MOST_UNIT_PICTURES]
            units = matrix[strongest].reshape(-1, *policy.sight.spec(policy.config.controls).shape)
            note = f"The strongest units, each as a picture of the frames that it reads. {key}"
            return Weights("First-layer weights", note, list(map(_strip, units)))
        note = "A column for each input, and a row for each unit."
        if matrix.shape[0] > matrix.shape[1]:
            matrix, note = matrix.T, "A row for each input, and a column for each unit."
    note += f" The first {_MOST_CELLS} are shown." * (max(matrix.shape) > _MOST_CELLS)
    picture = image_uri(_heat(matrix[:_MOST_CELLS, :_MOST_CELLS]))
    return Weights("First-layer weights", f"{note} {key}", [picture])


def attention(run: Dossier, policy: Policy) -> list[Bar]:
    """The mean weight on each category that ever gets any."""
    if not policy.sight.tabular or run.samples is None:
        return []
    samples = run.samples[:: math.ceil(len(run.samples) / _ATTENDED_SAMPLES)].copy()
    shares = policy.attention(samples).mean((0, 1))
    return [
        Bar(_category(policy, int(index)), shares[index] / shares.max(), f"{shares[index]:.0%}")
        for index in np.argsort(-shares)
        if shares[index] > 0
    ]


def _category(policy: Policy, index: int) -> str:
    if (kinds := policy.sight.kinds) is None:
        return Category(index + 1).name.replace("_", " ").capitalize()
    if index == CATEGORIES - 1:
        return "Other kinds"
    is_avatar = policy.sight.layout and index == policy.sight.layout.avatar_kind
    name = "Avatar" if is_avatar else f"Kind {index + 1}"
    return f"{name}, {kinds[index, USUAL_WIDTH]:.0f} x {kinds[index, USUAL_HEIGHT]:.0f}"


def _strip(frames: Array) -> str:
    return image_uri(_heat(np.hstack(list(frames))))


def _heat(values: Array) -> Image.Image:
    # A few large weights would leave all the others pale.
    scale = float(np.percentile(np.abs(values), 99)) or 1.0
    image = Image.fromarray((127.5 * (1 + (values / scale).clip(-1, 1))).astype(np.uint8))
    ramp = np.r_[np.linspace(_NEGATIVE, _ZERO, 128), np.linspace(_ZERO, _POSITIVE, 128)]
    image.putpalette(ramp.astype(np.uint8).tobytes())
    return image
