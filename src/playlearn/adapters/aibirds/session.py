"""Levels on a server, one after another: load, look, shoot, and learn the result."""

import time
from collections.abc import Collection, Iterator

from playlearn.adapters.aibirds.client import Client, GameState
from playlearn.adapters.aibirds.ground_truth import read_ground_truth
from playlearn.adapters.aibirds.options import ServerOptions
from playlearn.adapters.aibirds.outlines import Sight, UnreadableSceneError
from playlearn.adapters.aibirds.screenshot import read_screenshot
from playlearn.adapters.aibirds.wire import ServerError
from playlearn.core.errors import UserError
from playlearn.games.slingshot.aim import Pull
from playlearn.games.slingshot.rules import PHYQ
from playlearn.games.slingshot.scene import Scene

_POLL_SECONDS = 0.05
_BUSY = {GameState.UNKNOWN, GameState.LOADING}
_READY = set(GameState) - _BUSY
_NEW_SET = {
    GameState.NEW_TEST_SET,
    GameState.NEW_TRAINING_SET,
    GameState.RESUME_TRAINING,
    GameState.NEW_TRIAL,
}
_PIG_POINTS = PHYQ.pigs["BasicSmall"].points


class Session:
    """After `start`, `scene` holds what is in view and the score so far."""

    def __init__(self, host: str, port: int, options: ServerOptions) -> None:
        self._options = options
        self.over = self.won = False
        self.scene = Scene((), ())
        # Until a server has answered once, the likeliest cause is the address or the dialect.
        try:
            self.client = client = Client(host, port, options)
            self._level_count = client.configure()
            if not client.classic:
                self._level_count = client.level_count()
                client.set_speed()
        except ServerError as error:
            raise UserError(str(error)) from None
        if options.level > self._level_count:
            self.close()
            raise UserError(
                f"game.level cannot be {options.level}. The server has {self._level_count} levels."
            )

    def close(self) -> None:
        self.client.wire.close()

    def start(self, seed: int) -> None:
        client, options = self.client, self._options
        self._wait_for(_READY)
        # During an evaluation Science Birds keeps its levels' number to itself.
        if not client.classic and (options.server_picks_level or not self._level_count):
            loaded = client.load_next_level()
        else:
            loaded = client.load_level(options.level or 1 + seed % max(1, self._level_count))
        if not loaded:
            raise client.wire.fault("refused")
        self._wait_for({GameState.PLAYING})
        self.over = self.won = False
        self.scene, self._camera = self._look()

    def shoot(self, pull: Pull) -> None:
        before = self.scene
        if not self.client.shoot(*self._camera.drag(pull), round(1000 * pull.tap_seconds)):
            raise self.client.wire.fault("refused")
        state = self._wait_for(_READY)
        if state is GameState.PLAYING:
            self.scene, self._camera = self._look()
            # The verdict comes a while after the last pig or bird has gone.
            for _ in _polls(self._options.timeout if self.scene.over else 0):
                if (state := self._wait_for(_READY)) is not GameState.PLAYING:
                    break
        else:
            self.scene = before._replace(birds=before.birds[1:])
        self.over, self.won = state is not GameState.PLAYING, state is GameState.WON
        if self.won:
            left = tuple(piece for piece in self.scene.pieces if piece not in self.scene.pigs)
            self.scene = self.scene._replace(pieces=left)
        score = self._estimate_score(before) if self.client.classic else self.client.score()
        self.scene = self.scene._replace(score=score)

    def _estimate_score(self, before: Scene) -> int:
        """The classic server has no message for the running score."""
        killed = max(0, len(before.pigs) - len(self.scene.pigs))
        unused = len(self.scene.birds) if self.won else 0
        return before.score + killed * _PIG_POINTS + unused * PHYQ.unused_bird_points

    def _look(self) -> Sight:
        client, scale = self.client, self._options.pixels_per_unit
        for _ in _polls(self._options.timeout):
            client.zoom_out()
            try:
                if client.classic:
                    sight = read_screenshot(client.screenshot(), scale)
                else:
                    sight = read_ground_truth(client.ground_truth(), scale)
            except UnreadableSceneError as error:
                raise client.wire.fault(str(error)) from None
            if sight:
                return sight
        raise client.wire.fault(f"showed no sling for {self._options.timeout:g} s")

    def _wait_for(self, wanted: Collection[GameState]) -> GameState:
        """Answers on the way whatever an evaluation asks for."""
        client, seconds = self.client, self._options.shot_timeout
        for _ in _polls(seconds):
            state = client.state()
            if state is GameState.EVALUATION_OVER:
                self.close()
                raise ServerError("The server has ended its evaluation and has no more levels.")
            if state in _NEW_SET:
                client.ready_for_new_set()
            elif state is GameState.NOVELTY_REQUESTED:
                client.report_no_novelty()
            elif state in wanted:
                return state
        raise client.wire.fault(f"still said {state.name} after {seconds:g} s")


def _polls(seconds: float) -> Iterator[None]:
    """Once at once, and then at intervals until the time is up."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        yield
