"""An aibirds://host:port game as a source."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import urlsplit

from playlearn.adapters.aibirds.options import ServerOptions
from playlearn.adapters.contract import Copy, Needs
from playlearn.adapters.presets import preset_for
from playlearn.adapters.slingshot import ShootingSource
from playlearn.core.errors import UserError
from playlearn.core.settings import change

_USUAL_PORT = 2004


@dataclass(frozen=True)
class ServerSource(ShootingSource):
    host: str
    port: int

    title = "aibirds"
    decisions_per_second = 1.0
    slow = True
    # A server runs one game.
    trial_copies = 1

    @property
    def name(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"aibirds://{host}:{self.port}"

    @property
    def preset(self) -> dict[str, object]:
        return preset_for("slingshot") | preset_for(self.title)

    def configured(self, options: Mapping[str, Any]) -> Self:
        change(ServerOptions(), options, "game.")
        return replace(self, changes=dict(options))

    def open(self, needs: Needs) -> Copy:
        from playlearn.adapters.aibirds.copy import ServerCopy

        return ServerCopy(self.host, self.port, change(ServerOptions(), self.changes))


def find_server(address: str) -> ServerSource:
    """`address` is what follows "aibirds:"."""
    try:
        parts = urlsplit(address)
        if parts.hostname and parts.port != 0 and not parts.path.strip("/"):
            return ServerSource(parts.hostname, parts.port or _USUAL_PORT)
    except ValueError:
        pass
    raise UserError(
        f"aibirds:{address} is no server's address. Write aibirds://HOST:PORT, such as "
        f"aibirds://localhost:{_USUAL_PORT}."
    )
