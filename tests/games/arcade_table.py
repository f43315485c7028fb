"""Copies of an arcade game with the arrays its calls need, and checks that any must pass."""

import subprocess
import sys

import numpy as np

from playlearn.core.objects import COLUMNS, KIND, MAX_OBJECTS
from playlearn.core.settings import change


class Table:
    def __init__(self, kind, seeds=(0,), **options):
        self.game = kind(change(kind.Options(), options), len(seeds))
        self.state = self.game.state
        self.first = self.state[0]
        self.copies = np.arange(len(seeds))
        self.reward = np.zeros(len(seeds))
        self.terminated = np.zeros(len(seeds), bool)
        self.truncated = np.zeros(len(seeds), bool)
        self.game.reset(self.copies, np.array(seeds, np.uint64))

    def step(self, actions, copies=None):
        """Returns the first copy's reward and flags."""
        copies = self.copies if copies is None else copies
        actions = np.full(len(self.copies), actions, np.int64)
        self.game.step(copies, actions, self.reward, self.terminated, self.truncated)
        return self.reward[0], self.terminated[0], self.truncated[0]

    def play_out(self, choose):
        """Each copy's return and number of steps, when `choose(step)` gives the actions."""
        returns, steps, playing = np.zeros(len(self.copies)), 0 * self.copies, self.copies
        while len(playing):
            self.step(choose(steps.max()), playing)
            returns[playing] += self.reward[playing]
            steps[playing] += 1
            playing = playing[~(self.terminated | self.truncated)[playing]]
        return returns, steps

    def wander(self, steps, seed=0):
        """Random play that restarts what ends. Yields after each step, before the restarts."""
        rng = np.random.default_rng(seed)
        for _ in range(steps):
            self.step(rng.integers(len(self.game.actions), size=len(self.copies)))
            yield
            ended = np.flatnonzero(self.terminated | self.truncated)
            self.game.reset(ended, rng.integers(2**64, size=len(ended), dtype=np.uint64))

    def features(self, copies=None):
        return self._observe(self.game.features, (self.game.feature_count,), np.float32, copies)

    def picture(self, copies=None):
        return self._observe(self.game.picture, self.game.picture_shape, np.uint8, copies)

    def objects(self, copies=None):
        return self._observe(self.game.objects, (MAX_OBJECTS, COLUMNS), np.float32, copies)

    def _observe(self, write, shape, dtype, copies):
        out = np.full((len(self.copies), *shape), UNWRITTEN, dtype)
        write(self.copies if copies is None else copies, out)
        return out


UNWRITTEN = 77


class ArcadeChecks:
    """A test class sets `kind`, and is given `difficulty` by a fixture."""

    def table(self, difficulty, seeds):
        return Table(self.kind, seeds, difficulty=difficulty)

    def story(self, table, steps=400):
        return [(table.features().tobytes(), table.reward.tobytes()) for _ in table.wander(steps)]

    def test_the_same_seeds_give_the_same_play(self, difficulty):
        seeds = [0, 1, 2**64 - 1]
        assert self.story(self.table(difficulty, seeds)) == self.story(
            self.table(difficulty, seeds)
        )

    def test_a_reset_leaves_nothing_of_the_last_game(self, difficulty):
        used, fresh = self.table(difficulty, [5, 6]), self.table(difficulty, [0, 9])
        self.story(used, 100)
        used.game.reset(np.array([1, 0]), np.array([9, 0], np.uint64))
        assert used.state.tobytes() == fresh.state.tobytes()

    def test_copies_differ_and_seed_zero_is_like_any_other(self, difficulty):
        table = self.table(difficulty, range(8))
        for _ in range(10):
            table.step(table.game.idle_action)
        assert len({picture.tobytes() for picture in table.picture()}) >= 6
        assert table.first["rng"] != 0

    def test_a_snapshot_carries_on_in_another_game(self, difficulty):
        table, other = self.table(difficulty, [1, 2, 3]), self.table(difficulty, [7, 8, 9])
        self.story(table, 130)
        other.state[:] = table.state.copy()
        assert np.array_equal(other.picture(), table.picture())
        assert np.array_equal(other.objects(), table.objects())
        assert self.story(other) == self.story(table)

    def test_only_the_named_copies_are_touched(self, difficulty):
        table, named, rest = self.table(difficulty, range(4)), np.array([3, 1]), [0, 2]
        before = table.state.copy()
        table.reward[:], table.terminated[:], table.truncated[:] = UNWRITTEN, True, True
        table.game.reset(named, np.array([10, 11], np.uint64))
        table.step([0, 1, 0, 0], named)
        assert table.state[rest].tobytes() == before[rest].tobytes()
        assert list(table.reward == UNWRITTEN) == [True, False, True, False]
        assert list(table.terminated) == list(table.truncated) == [True, False, True, False]
        for observe in (table.features, table.objects, table.picture):
            assert (observe(named)[rest] == UNWRITTEN).all()
            assert np.array_equal(observe(named)[named], observe()[named])

        alone = self.table(difficulty, [11])
        alone.step(1)
        assert alone.first == table.state[1]

    def test_an_object_list_replaces_an_earlier_one(self, difficulty):
        table = self.table(difficulty, range(3))
        reused = np.zeros((3, MAX_OBJECTS, COLUMNS), np.float32)
        for _ in table.wander(300):
            table.game.objects(table.copies, reused)
            assert np.array_equal(reused, table.objects())
            assert (reused[:, 0, KIND] == 1).all()

    def test_the_painter_only_draws(self, difficulty):
        table = self.table(difficulty, [0, 1])
        paint = table.game.painter()
        opening = paint(0)
        table.play_out(lambda step: [table.game.idle_action, 0])
        before = table.state.tobytes()
        frame = paint(0)
        assert frame.dtype == np.uint8
        assert frame.shape in ((540, 504, 3), (600, 600, 3))
        assert frame.flags.c_contiguous
        assert not np.array_equal(frame, opening)
        assert not np.array_equal(frame, paint(1))
        assert np.array_equal(frame, paint(0))
        assert table.state.tobytes() == before

    def test_importing_loads_no_pygame_and_compiles_nothing(self):
        program = f"""
import gc, sys, {self.kind.__module__}
from numba.core.registry import CPUDispatcher
assert "pygame" not in sys.modules
assert not any(each.signatures for each in gc.get_objects() if type(each) is CPUDispatcher)
"""
        subprocess.run([sys.executable, "-c", program], check=True, timeout=60)
