"""Frames per CPU second of a wrapped game, against the plain game with its frame cap removed.

    python benchmarks/script_speed.py GAME.toml...

The wrapped game runs as in training: objects listed at each decision, and no real drawing.
The plain game really draws every frame, headless, and nothing is read from it. It is driven by
the same virtual input and clock, so both play the very same frames. Restarts are timed apart.
"""

import contextlib
import random
import statistics
import sys
from pathlib import Path
from time import process_time

from playlearn.adapters.contract import Needs
from playlearn.adapters.scripts.config import GameConfig
from playlearn.adapters.scripts.source import load_source
from playlearn.adapters.worker import Worker

FRAMES = 4000
Episodes = list[list[int]]


class Wrapped:
    def __init__(self, path: Path) -> None:
        self.source = load_source(path)
        self.copy = self.source.open(Needs(screen=False, objects=True))

    def measure(self) -> tuple[float, float, Episodes]:
        """CPU seconds of play, CPU seconds for one restart, and the actions of each episode."""
        chance = random.Random(0)
        episodes: Episodes = []
        remaining = FRAMES // self.source.config.frame_skip
        playing = restarting = 0.0
        self.copy.reset(0)
        while remaining:
            started = process_time()
            self.copy.reset(len(episodes))
            restarted = process_time()
            actions: list[int] = []
            while remaining:
                actions.append(chance.randrange(len(self.source.actions)))
                outcome = self.copy.step(actions[-1])
                self.copy.objects()
                if outcome.terminated or outcome.truncated:
                    # Its time counts against us, but its frames may be fewer than a full skip.
                    actions.pop()
                    remaining -= not actions
                    break
                remaining -= 1
            playing += process_time() - restarted
            restarting += restarted - started
            episodes.append(actions)
        return playing, restarting / len(episodes), episodes


class Plain:
    def __init__(self, config: GameConfig) -> None:
        from playlearn.adapters.scripts.session import Session

        self.config = config
        self.session = Session(config, watched=lambda function: False, draws=True, records=False)

    def measure(self, episodes: Episodes) -> float:
        session, frames = self.session, self.config.frame_skip
        seconds = 0.0
        for seed, actions in enumerate(episodes):
            session.launch(seed, self.config.start)
            session.wait(random.Random(seed).randint(0, self.config.idle_start))
            started = process_time()
            for action in actions:
                session.decide(self.config.actions[action], frames, lambda: False)
            seconds += process_time() - started
        return seconds


def main(paths: list[str]) -> None:
    print(
        "| Game | Plain frames/s | Wrapped frames/s | Ratio | Restart ms |\n|---|---|---|---|---|"
    )
    ratios = []
    for path in map(Path, paths):
        source = load_source(path)
        with contextlib.closing(Worker(Wrapped, path)) as worker:
            wrapped, restart, episodes = worker.call("measure", deadline=600)
        with contextlib.closing(Worker(Plain, source.config)) as worker:
            plain = worker.call("measure", episodes, deadline=600)
        frames = sum(map(len, episodes)) * source.config.frame_skip
        ratios.append(plain / wrapped)
        print(
            f"| {source.title} | {frames / plain:,.0f} | {frames / wrapped:,.0f} "
            f"| {ratios[-1]:.2f} | {restart * 1000:.1f} |"
        )
    print(f"\nMedian ratio: {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    # Workers never load the main module, so the classes must come from an importable one.
    import script_speed

    script_speed.main(sys.argv[1:] or sys.exit(__doc__))
