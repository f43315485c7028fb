"""Show by search that hard platformer games can be survived, and not by idle or random play.

    python benchmarks/platformer_search.py --games 200

A beam of snapshots is stepped through the game's own rules, so a survivor is a real way through.
"""

import argparse
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from playlearn.games.platformer import Platformer, PlatformerOptions

Actions = NDArray[np.int64]
_HOLD_STEPS = 4
# Of snapshots that are this alike in x, y and vertical speed, the beam keeps one.
_LIKENESS = np.array([18, 18, 3])


def find_way(options: PlatformerOptions, seed: int, beam: int = 300) -> Actions | None:
    """The actions of a game that reaches the step limit, or None if the search finds none."""
    choices = len(Platformer.actions)
    game = Platformer(options, beam * choices)
    game.reset(np.arange(1), np.array([seed], np.uint64))
    features = np.zeros((len(game.state), game.feature_count), np.float32)
    actions = np.arange(len(game.state)) % choices
    reward, terminated, truncated = _outcomes(len(game.state))
    rng = np.random.default_rng(seed)

    history = [np.arange(1)]
    while True:
        parents = history[-1]
        alive = np.arange(len(parents) * choices)
        game.state[alive] = game.state[parents.repeat(choices)]
        for _ in range(_HOLD_STEPS):
            game.step(alive, actions, reward, terminated, truncated)
            alive = alive[~terminated[alive]]
            if not len(alive):
                return None
            if truncated[alive[0]]:
                return _trace(history[1:], alive[0]).repeat(_HOLD_STEPS)[: options.step_limit]
        game.features(alive, features)
        rng.shuffle(alive)
        cells = (features[alive, :3] // _LIKENESS) @ [1e6, 1e3, 1]
        distinct = alive[np.unique(cells, return_index=True)[1]]
        history.append(rng.permutation(distinct)[:beam])


def survivors(options: PlatformerOptions, seeds: list[int], act: Callable[[int], Actions]) -> int:
    """How many games reach the step limit, when `act(step)` gives an action for each."""
    game, playing = Platformer(options, len(seeds)), np.arange(len(seeds))
    game.reset(playing, np.array(seeds, np.uint64))
    reward, terminated, truncated = _outcomes(len(seeds))
    for step in range(options.step_limit):
        game.step(playing, act(step), reward, terminated, truncated)
        playing = playing[~terminated[playing]]
        if not len(playing):
            break
    return len(playing)


def compare(options: PlatformerOptions, games: int) -> dict[str, int]:
    """Games survived by each way of playing. The search's games are replayed from their seeds."""
    seeds, rng = list(range(games)), np.random.default_rng(0)
    idle = np.full(games, Platformer.idle_action)
    plans = np.tile(idle, (options.step_limit, 1))
    for seed in seeds:
        if (way := find_way(options, seed)) is not None:
            plans[:, seed] = way
    choices = len(Platformer.actions)
    return {
        "search": survivors(options, seeds, lambda step: plans[step]),
        "idle": survivors(options, seeds, lambda _: idle),
        "random": survivors(options, seeds, lambda _: rng.integers(choices, size=games)),
    }


def _trace(history: list[Actions], copy: int) -> Actions:
    """A copy's number holds its last action and its parent's place in the beam."""
    parent, action = divmod(copy, len(Platformer.actions))
    backwards = [action]
    for kept in reversed(history):
        parent, action = divmod(kept[parent], len(Platformer.actions))
        backwards.append(action)
    return np.array(backwards[::-1])


def _outcomes(copies: int) -> tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]:
    return np.zeros(copies), np.zeros(copies, bool), np.zeros(copies, bool)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--difficulty", choices=["normal", "hard"], default="hard")
    arguments = parser.parse_args()
    options = PlatformerOptions(difficulty=arguments.difficulty)
    for player, count in compare(options, arguments.games).items():
        print(f"{player:>6} survives {count} of {arguments.games}")


if __name__ == "__main__":
    main()
