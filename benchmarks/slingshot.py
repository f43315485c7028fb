"""How fair slingshot's levels are, and how fast it runs.

python benchmarks/slingshot.py                     300 generated test levels, then the speed
python benchmarks/slingshot.py --levels FOLDER     Science Birds files instead
"""

import argparse
import random
import sys
import time
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path

from playlearn.games.slingshot import baselines
from playlearn.games.slingshot.generator import arrange, generate
from playlearn.games.slingshot.kinds import MATERIALS
from playlearn.games.slingshot.level_files import read_levels
from playlearn.games.slingshot.puzzles import PUZZLES, towers
from playlearn.games.slingshot.scene import Scene
from playlearn.games.slingshot.shot import shoot

_LEAST_ATTEMPTS = 300
_SPEED_LEVELS, _SPEED_SHOTS = 40, 25


def win_rate(levels: list[Scene], strategy: baselines.Strategy, rounds: int = 1) -> float:
    rng = random.Random(0)
    wins = sum(baselines.play(level, strategy, rng).won for level in levels * rounds)
    return wins / (len(levels) * rounds)


def sixteen_block_levels() -> Iterator[Scene]:
    puzzle = next(puzzle for puzzle in PUZZLES if puzzle.build is towers)
    for seed in count():
        level = arrange([puzzle], random.Random(seed))
        if sum(piece.kind.category in MATERIALS for piece in level.pieces) == 16:
            yield level


def shots_per_second(levels: list[Scene], strategy: baselines.Strategy) -> float:
    rng = random.Random(0)
    shots = [(level, strategy(level, rng)) for level in levels for _ in range(_SPEED_SHOTS)]
    shoot(*shots[0])
    started = time.process_time()
    for level, pull in shots:
        shoot(level, pull)
    return len(shots) / (time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levels", type=Path, help="a level file or a folder of them")
    parser.add_argument("--count", type=int, default=300, help="how many levels to generate")
    parser.add_argument("--tries", type=int, default=baselines.SEARCH_TRIES, help="for each bird")
    options = parser.parse_args()
    if options.levels:
        scenes, skipped = read_levels(options.levels)
        levels = list(scenes.values())
        sys.stderr.writelines(f"Skipped: {reason}\n" for reason in skipped)
    else:
        levels = [generate(seed, "test") for seed in range(options.count)]

    rounds = -(-_LEAST_ATTEMPTS // len(levels))
    rates = (
        win_rate(levels, baselines.random_shot, rounds),
        win_rate(levels, baselines.aimed_shot),
        win_rate(levels, partial(baselines.searched_shot, tries=options.tries)),
    )
    print("| | Random | Aimed at a pig | Search |\n|---|---|---|---|")
    print(f"| Wins on {len(levels)} levels |", *(f"{rate:.1%} |" for rate in rates))
    strategies = (
        baselines.random_shot,
        baselines.aimed_shot,
        lambda level, rng: next(baselines.candidates(level, rng)),
    )
    for name, source in (("these levels", levels), ("16 blocks", sixteen_block_levels())):
        sample = list(islice(source, _SPEED_LEVELS))
        speeds = (f"{shots_per_second(sample, each):.0f} |" for each in strategies)
        print(f"| Shots a second, {name} |", *speeds)


if __name__ == "__main__":
    main()
