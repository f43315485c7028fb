"""A connection on which every wait has a deadline."""

import socket
import struct
import time
import weakref

from playlearn.core.errors import RunError

_TIME_UP = b"\xff"


class ServerError(RunError):
    """The server did not answer as its protocol says."""


class Wire:
    """One request, then one reply. `advice` ends each complaint about a reply."""

    def __init__(self, host: str, port: int, seconds: float, advice: str) -> None:
        self._name, self._advice = f"The server at {host}:{port}", advice
        self._request, self._seconds, self._deadline, self._received = "", seconds, 0.0, 0
        try:
            self._socket = socket.create_connection((host, port), seconds)
        except (OSError, UnicodeError) as error:
            raise ServerError(
                f"Cannot connect to {host}:{port} ({error}). Start the AIBirds or Science Birds "
                "server there, or correct the address."
            ) from None
        self.close = weakref.finalize(self, self._socket.close)

    @property
    def is_open(self) -> bool:
        return self.close.alive

    def send(self, request: str, data: bytes, seconds: float) -> None:
        """The whole of the reply must then be read within `seconds`."""
        try:
            # A reply carries no id, so one byte too many would shift all later ones unnoticed.
            self._socket.setblocking(False)
            if self._socket.recv(1):
                raise self.fault("sent more than the protocol allows")
        except BlockingIOError:
            pass
        except OSError as error:
            raise self.fault(f"is gone ({error})") from None
        self._request, self._seconds, self._received = request, seconds, 0
        self._deadline = time.monotonic() + seconds
        try:
            self._socket.settimeout(seconds)
            self._socket.sendall(data)
        except OSError as error:
            raise self.fault(f"is gone ({error})") from None

    def read(self, count: int) -> bytes:
        data = bytearray()
        while len(data) < count:
            try:
                if (seconds := self._deadline - time.monotonic()) <= 0:
                    raise TimeoutError
                self._socket.settimeout(seconds)
                part = self._socket.recv(count - len(data))
            except TimeoutError:
                if data == _TIME_UP and self._received == 1:
                    raise self.time_up() from None
                sent = f"only {self._received} bytes" if self._received else "nothing"
                raise self.fault(f"sent {sent} in {self._seconds:g} s") from None
            except OSError as error:
                raise self.fault(f"is gone ({error})") from None
            if not part:
                raise self.fault(f"closed the connection after {self._received} bytes")
            data += part
            self._received += len(part)
        return bytes(data)

    def number(self, layout: str, what: str, least: int, most: int) -> int:
        """One big-endian integer of this `struct` layout, which must be plausible."""
        data = self.read(struct.calcsize(layout))
        value: int = struct.unpack(f">{layout}", data)[0]
        if least <= value <= most:
            return value
        raise self.time_up() if data == _TIME_UP else self.fault(f"gave {value} as {what}")

    def fault(self, what: str) -> ServerError:
        """Closes the connection too, since the stream can no longer be trusted."""
        self.close()
        return ServerError(f"{self._name} {what} when asked {self._request}. {self._advice}")

    def time_up(self) -> ServerError:
        self.close()
        return ServerError(f"{self._name} says that its time limit is up. Restart it.")
