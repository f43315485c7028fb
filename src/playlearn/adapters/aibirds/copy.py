"""Episodes on a server. It runs one game, so all copies in a process take turns at it."""

from weakref import WeakValueDictionary

from playlearn.adapters.aibirds.options import ServerOptions
from playlearn.adapters.aibirds.session import Session
from playlearn.adapters.contract import Copy, Outcome
from playlearn.core.game import Array
from playlearn.games.slingshot.aim import Pull
from playlearn.games.slingshot.observation import observe
from playlearn.games.slingshot.view import View

# A server can drop a shot and still report success.
_MOST_SHOTS = 30
_SESSIONS = WeakValueDictionary[tuple[str, int, ServerOptions], Session]()


class ServerCopy(Copy):
    def __init__(self, host: str, port: int, options: ServerOptions) -> None:
        session = _SESSIONS.get((host, port, options))
        if session is None or not session.client.wire.is_open:
            session = _SESSIONS[host, port, options] = Session(host, port, options)
        self._session = session

    def reset(self, seed: int) -> None:
        self._seed, self._pulls = seed, list[Pull]()
        self._session.start(seed)
        self._scene = self._session.scene

    def step(self, action: list[float]) -> Outcome:
        session = self._session
        if session.scene is not self._scene:
            # Another copy has played since, so this one's shots are taken again.
            session.start(self._seed)
            for pull in self._pulls:
                session.shoot(pull)
                if session.over:
                    return Outcome(0, False, True)
        score = session.scene.score
        self._pulls.append(Pull.from_action(action))
        session.shoot(self._pulls[-1])
        self._scene, stuck = session.scene, len(self._pulls) >= _MOST_SHOTS
        return Outcome(self._scene.score - score, session.over, stuck, won=session.won)

    def features(self) -> Array:
        return observe(self._scene).ravel()

    def screen(self) -> Array:
        """What the client makes of the server's scene, in the art of `slingshot`."""
        return View(self._scene).still(self._scene)
