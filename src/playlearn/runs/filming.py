"""A short clip of a trained player, and a still of what it sees."""

import io
import time
from collections.abc import Iterator

from PIL import Image

from playlearn.adapters.contract import Source
from playlearn.adapters.offscreen import offscreen
from playlearn.runs.arenas import shown_game
from playlearn.runs.exhibits import write_still
from playlearn.runs.folder import RunFolder
from playlearn.runs.pilot import Pilot
from playlearn.runs.policy import Policy
from playlearn.runs.seeds import Purpose, stream
from playlearn.runs.storage import write_atomically

_RATE = 12
_LEAST_SECONDS, _MOST_FRAMES = 1, 180
_LONGEST_SIDE = 480
# Encoding a frame takes about as long as playing and drawing it.
_SHARE_FOR_PLAY = 0.5


@offscreen()
def film(folder: RunFolder, source: Source, policy: Policy, seconds: float) -> None:
    """The clip is as long as about `seconds` of work allow."""
    source = source.filmed()
    every = max(1, round(source.frames_per_second / _RATE))
    with shown_game(source, policy.sight) as game:
        pilot, seen = Pilot(policy, 1), game.reset(stream(policy.config.seed, Purpose.CLIP))
        deadline = time.monotonic() + _SHARE_FOR_PLAY * seconds

        def pauses() -> Iterator[None]:
            nonlocal seen
            action = pilot.start(seen)
            while True:
                yield
                step = game.step(action)
                seen, action = step.obs, pilot.advance(step)

        frames: list[Image.Image] = []
        for screen in source.frames(pauses(), game.screen, every):
            frame = Image.fromarray(screen)
            frames.append(frame.reduce(-(-max(frame.size) // _LONGEST_SIDE)))
            enough = len(frames) * every >= _LEAST_SECONDS * source.frames_per_second
            if len(frames) == _MOST_FRAMES or (enough and time.monotonic() > deadline):
                break
        seen = pilot.senses.obs if policy.sight.obs == "pixels" else seen
        write_still(folder, game.screen(), seen[0])
    clip = io.BytesIO()
    milliseconds = round(1000 * every / source.frames_per_second)
    frames[0].save(
        clip,
        "WEBP",
        save_all=True,
        append_images=frames[1:],
        duration=milliseconds,
        quality=80,
        method=0,
    )
    write_atomically(folder.clip, clip.getvalue())
