"""Learning from inside the user's own game loop."""

import math
import numbers
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from msgspec import to_builtins
from numpy.typing import ArrayLike

from playlearn.core.controls import Controls
from playlearn.core.errors import UserError
from playlearn.core.game import Array, Step
from playlearn.core.settings import flatten
from playlearn.nets.runtime import computing
from playlearn.runs.checkpoint import Checkpoint
from playlearn.runs.config import OWN_LOOP, Config, GameRecord
from playlearn.runs.folder import RunFolder
from playlearn.runs.layers import layer_settings
from playlearn.runs.planning import for_encoder, settle
from playlearn.runs.player import Eye, Player
from playlearn.runs.policy import Policy
from playlearn.runs.pupil import Pupil
from playlearn.vision.calibration import Calibration, Wish, wander

_MOST_ACTIONS = 1024


class Learner:
    """Call `step` once for each decision. It returns an action from 0 to `actions` - 1.

    It first plays at random to work out how to see the game. Exploration and the learning rate
    then fall over `steps` calls, after which learning goes on slowly. With `play_only`, which
    can change at any time, it plays its best and learns nothing.
    """

    def __init__(
        self,
        actions: int,
        *,
        steps: int = 200_000,
        obs: Wish = "auto",
        seed: int = 0,
        set: Mapping[str, Any] | None = None,
        play_only: bool = False,
    ) -> None:
        if not (isinstance(actions, numbers.Integral) and 2 <= actions <= _MOST_ACTIONS):
            raise UserError(f"actions must be a count from 2 to {_MOST_ACTIONS}, not {actions!r}.")
        self.play_only: bool = play_only
        controls = Controls((int(actions),))
        wishes = {"steps": steps, "obs": obs, "seed": seed} | flatten(set or {})
        wishes |= {"copies": 1, "workers": 0}
        settings = layer_settings("auto", controls, wishes)
        if settings.obs == "features":
            raise UserError("A Learner reads images, so obs is auto, objects or pixels.")
        # Kept as plain values, to be laid over the defaults for whichever sight is chosen.
        self._wishes: dict[str, Any] = {
            k: v for k, v in flatten(to_builtins(settings)).items() if k in wishes
        }
        names = tuple(map(str, range(actions)))
        game = GameRecord(
            name=OWN_LOOP, actions=names, controls=controls, rules={"wishes": self._wishes}
        )
        self._config: Config = Config.of(settings, game)
        self._rng: np.random.Generator = np.random.default_rng(settings.seed)
        self._calibration: Calibration | None = None
        self._pupil: Pupil | None = None
        self._player: Player | None = None
        self._checkpoint: Checkpoint | None = None
        self._shape: tuple[int, ...] | None = None
        self._starting: bool = True
        self._action: int = 0
        self._env_steps: int = 0

    @property
    def sees(self) -> str | None:
        """How it has chosen to see the game, once it has."""
        pupil_or_policy = self._pupil or (self._player and self._player.policy)
        return pupil_or_policy.sight.describe() if pupil_or_policy else None

    def step(self, image: ArrayLike, reward: float, terminal: bool) -> int:
        """`reward` is what was earned since the last call. `terminal` says that this game ended.

        The call after a terminal one shows the start of a new game.
        """
        screen = self._as_screen(image)
        if not (isinstance(reward, numbers.Real | np.bool_) and math.isfinite(reward)):
            raise UserError(f"The reward must be a finite number, not {reward!r}.")
        with computing(self._config.threads):
            if self.play_only and (self._pupil or self._player):
                self._play(screen, terminal)
            elif self._pupil:
                self._learn(self._pupil, screen, reward, bool(terminal))
            elif self._player:
                raise UserError("This learner was loaded to play only. Load it again to learn.")
            else:
                self._look_around(screen, bool(terminal))
        return self._action

    def _play(self, screen: Array, terminal: bool) -> None:
        if self._player is None:
            assert self._pupil
            self._player = Player(self._pupil.policy())
        self._action, self._starting = self._player.act(screen), True
        if terminal:
            self._player.reset()

    def _learn(self, pupil: Pupil, screen: Array, reward: float, terminal: bool) -> None:
        self._player = None
        seen = self._eye.see(screen, self._starting)
        if self._starting:
            pupil.begin(seen)
        else:
            no = np.zeros(1, bool)
            pupil.observe(Step(seen, np.array([reward], float), no | terminal, no, no, seen))
            self._env_steps += 1
        self._starting = terminal
        progress = min(1.0, self._env_steps / (self._config.steps or 1))
        pupil.agent.update(progress)
        self._action = int(pupil.act(progress)[0])

    def _look_around(self, screen: Array, terminal: bool) -> None:
        config = self._config
        calibration = self._calibration or Calibration(config.vision, screen.shape, config.obs)
        calibration.add_screen(screen, self._action, self._starting)
        self._action = wander(self._action, config.controls.count, self._rng)
        self._calibration, self._starting = calibration, terminal
        if calibration.ready:
            sight, _ = calibration.choose()
            settings = settle(layer_settings(sight.obs, config.controls, self._wishes), sight)
            self._adopt(Pupil(Config.of(settings, config.game), for_encoder(sight, settings)))

    def _adopt(self, pupil: Pupil) -> None:
        self._pupil, self._config, self._eye = pupil, pupil.config, Eye(pupil.sight)
        self._shape, self._calibration, self._starting = pupil.sight.screen_shape, None, True

    def _as_screen(self, image: ArrayLike) -> Array:
        given = np.asarray(image)
        if (
            given.dtype != np.uint8
            or given.ndim < 2
            or given.shape[2:] not in ((), (1,), (3,), (4,))
        ):
            raise UserError(
                "The image must be a uint8 array of grey, RGB or RGBA pixels, such as "
                f"pygame.surfarray.array3d(screen), not {given.dtype} {list(given.shape)}."
            )
        screen = np.broadcast_to(np.atleast_3d(given)[..., :3], (*given.shape[:2], 3))
        self._shape = self._shape or screen.shape
        if screen.shape != self._shape:
            raise UserError(f"The image was {self._shape[:2]} and is now {screen.shape[:2]}.")
        return np.array(screen, order="C")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a run folder: a new one, or the one last saved to or loaded from."""
        folder, checkpoint = RunFolder(Path(path).expanduser().resolve()), self._checkpoint
        if self._player and not self._pupil:
            raise UserError("This learner was loaded to play only, so it has nothing new to save.")
        if checkpoint is None or checkpoint.folder != folder or folder.is_free():
            folder.require_free(
                way_on="Save to another folder, or start from it with Learner.load."
            )
            checkpoint = Checkpoint(folder)
        with folder.locked():
            folder.write_config(self._config)
            self._checkpoint = checkpoint
            if self._pupil:
                checkpoint.save(self._pupil, {"env_steps": self._env_steps})

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, play_only: bool = False) -> Self:
        """Carry on from `save`, at the start of a new game. Playing only reads just the policy."""
        folder = RunFolder(Path(path).expanduser().resolve())
        config = folder.read_config()
        if config.game.name != OWN_LOOP:
            raise UserError(f"{path} was not saved by a Learner. Open it with playlearn.load.")
        learner = cls(
            len(config.game.actions), set=config.game.rules["wishes"], play_only=play_only
        )
        learner._checkpoint = Checkpoint(folder)
        if play_only and folder.policy.exists():
            learner._player = Player(Policy.load(folder.policy))
        elif saved := learner._checkpoint.load(config):
            learner._adopt(saved[0])
            learner._env_steps = saved[1]["env_steps"]
        return learner
