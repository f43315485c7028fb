"""Loopback servers for the client: one plays our game, and one follows a script."""

import contextlib
import json
import socket
import struct
import threading

from playlearn.games.slingshot.aim import Pull
from playlearn.games.slingshot.kinds import Category, Form
from playlearn.games.slingshot.scene import GROUND_Y
from playlearn.games.slingshot.shot import shoot
from playlearn.games.slingshot.view import View

PATIENCE = 20
SCALE, PIVOT = 30, (100, 346)
COLOURS = {"red": 192, "yellow": 248, "blue": 114, "black": 0, "white": 255, "pig": 121}
COLOURS |= {"wood": 208, "ice": 155, "stone": 146, "platform": 36, "tnt": 196}
SHAPES = {Form.BOX: "rect", Form.ROUND: "circle", Form.WEDGE: "triang", Form.PEAK: "triang"}


@contextlib.contextmanager
def serving(talk):
    """Runs `talk(connection)` for each client that comes. Gives the port."""
    stopping, threads, connections = threading.Event(), [], []

    def serve(connection):
        with connection, contextlib.suppress(OSError, EOFError):
            talk(connection)

    def accept():
        while not stopping.is_set():
            with contextlib.suppress(TimeoutError):
                connection, _ = listener.accept()
                connection.settimeout(PATIENCE)
                connections.append(connection)
                threads.append(threading.Thread(target=serve, args=[connection], daemon=True))
                threads[-1].start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(0.02)
        acceptor = threading.Thread(target=accept, daemon=True)
        acceptor.start()
        try:
            yield listener.getsockname()[1]
        finally:
            stopping.set()
            acceptor.join(PATIENCE)
            for connection, thread in zip(connections, threads, strict=True):
                with contextlib.suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
                thread.join(PATIENCE)


def scripted(replies, heard=None, hang_up=False):
    """Answers each request with the next reply, and then stays silent or hangs up."""

    def talk(connection):
        for reply in replies:
            request = connection.recv(1024)
            if heard is not None:
                heard.append(request)
            connection.sendall(reply)
        while not hang_up and connection.recv(1024):
            pass

    return talk


def ground_truth(scene, dev=True, facing=1):
    """The scene as Science Birds would send it, in whole pixels."""

    shift = 0 if facing == 1 else 800

    def ring(points):
        x0, y0 = scene.pivot
        return [
            [
                round(PIVOT[0] + shift + facing * (x - x0) * SCALE),
                round(PIVOT[1] - (y - y0) * SCALE),
            ]
            for x, y in points
        ]

    def feature(label, rings, word=None, **more):
        colours = [{"color": COLOURS[word], "percent": 0.9}] if word else []
        return {
            "type": "Feature",
            "geometry": {"type": "Polygon", "coordinates": rings} if rings else {},
            "properties": {"id": "-1", "label": label if dev or not word else "Object"}
            | {"colormap": colours, **more},
        }

    ground = ring([(0, GROUND_Y)])[0][1]
    features = [
        feature("Ground", None, yindex=ground),
        feature("Slingshot", [[[x + shift, y] for x in (91, 111) for y in (339, 400)]]),
    ]
    for place, bird in reversed(list(enumerate(scene.birds))):
        x, y = (scene.pivot[0] - 0.7 * place, GROUND_Y + 0.2) if place else scene.pivot
        word = bird.category.name.lower().removesuffix("_bird")
        outline = ring([(x - 0.2, y), (x, y - 0.2), (x + 0.2, y), (x, y + 0.2)])
        features.append(feature(f"bird_{word}_1", [outline], word))
    for piece in scene.pieces:
        kind, word = piece.kind, piece.kind.category.name.lower()
        names = {
            Category.PIG: "pig_basic_small_1",
            Category.TNT: "TNT",
            Category.PLATFORM: "Platform",
        }
        label = names.get(kind.category, f"{word}_{SHAPES[kind.form]}{'_hole' * kind.hollow}_1")
        hole = piece._replace(kind=kind._replace(width=kind.width / 3, height=kind.height / 3))
        rings = [ring(part.outline()) for part in (piece, hole)[: 1 + kind.hollow]]
        features.append(feature(label, rings, word))
    return json.dumps([{"type": "FeatureCollection", "features": features}]).encode()


class GameServer:
    """Speaks one dialect. `detours` are states to report first, as an evaluation does."""

    def __init__(self, levels, dialect, detours=(), shots_until_failure=None):
        self.levels, self.dialect, self.detours = levels, dialect, list(detours)
        self.shots_until_failure = shots_until_failure
        self.loaded, self.pulls, self.messages = [], [], []

    def __call__(self, connection):
        Match(self, connection).run()


class Match:
    def __init__(self, server, connection):
        self.server, self.connection = server, connection
        self.classic = server.dialect == "classic"
        self.scene = self.view = None
        self.late_states = []

    def read(self, layout):
        size, data = struct.calcsize(f">{layout}"), b""
        while len(data) < size:
            part = self.connection.recv(size - len(data))
            if not part:
                raise EOFError
            data += part
        return struct.unpack(f">{layout}", data)

    def run(self):
        answers = {1: self.configure, 11: self.screenshot, 12: self.state, 31: self.shoot}
        answers |= {34: lambda: b"\1", 51: self.load}
        if not self.classic:
            answers |= {
                2: lambda: self.read("i") and b"\1",
                15: lambda: struct.pack(">i", len(self.server.levels)),
                53: lambda: self.begin(1) and struct.pack(">i", 1),
                62: self.objects,
                65: lambda: struct.pack(">i", self.scene.score),
                66: lambda: self.read("ffiii") and b"\1",
                68: lambda: bytes(19),
            }
        while True:
            (message,) = self.read("B")
            self.server.messages.append(message)
            self.connection.sendall(answers.get(message, lambda: b"\0")())

    def configure(self):
        if self.classic:
            self.connection.recv(1024)
            return bytes([1, 255, len(self.server.levels)])
        self.read("iB")
        return bytes(3)

    def load(self):
        return self.begin(*self.read("B" if self.classic else "i"))

    def begin(self, level):
        self.server.loaded.append(level)
        self.scene, self.late_states = self.server.levels[level - 1], [4]
        self.view = View(self.scene, (840, 480)) if self.classic else None
        return b"\1"

    def state(self):
        if waiting := self.server.detours or self.late_states:
            return bytes([waiting.pop(0)])
        if self.scene is None:
            return b"\3"
        return bytes([6 if self.scene.won else 7 if self.scene.over else 5])

    def screenshot(self):
        self.view = self.view or View(self.scene, (840, 480))
        return struct.pack(">ii", 840, 480) + self.view.still(self.scene).tobytes()

    def objects(self):
        text = ground_truth(self.scene) + b"trail"
        return struct.pack(">i", len(text)) + text

    def shoot(self):
        if self.server.dialect == "sb":
            x, y, _, tap = self.read("iiii")
            right, down = x - PIVOT[0], y - PIVOT[1]
        else:
            _, _, right, down, _, tap = self.read("iiiiii")
        if self.server.shots_until_failure == len(self.server.pulls):
            self.server.shots_until_failure = None
            raise EOFError
        scale = self.view.scale if self.classic else SCALE
        self.server.pulls.append(Pull.limited(-right / scale, down / scale, tap / 1000))
        self.scene = shoot(self.scene, self.server.pulls[-1])
        # The real games give their verdict late.
        self.late_states = [5] if self.scene.over else []
        return b"\1"
