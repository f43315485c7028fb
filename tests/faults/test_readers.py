"""Damaged levels, replies and game.toml files are read, or refused with a short message."""

import contextlib
import json
import struct
from unittest import mock

import numpy as np
import pytest
from birds.servers import GameServer, ground_truth, serving
from birds.test_aibirds import DIALECTS, HOST, LEVEL, MISS
from birds.test_levels import LEVEL as LEVEL_FILE
from faults.fuzzing import damaged, fuzz
from faults.tiny import FULL_SIZE

from playlearn.adapters.aibirds.copy import ServerCopy
from playlearn.adapters.aibirds.ground_truth import read_ground_truth
from playlearn.adapters.aibirds.options import ServerOptions
from playlearn.adapters.aibirds.outlines import UnreadableSceneError
from playlearn.adapters.aibirds.screenshot import _COLOURS, _SLING, read_screenshot
from playlearn.adapters.scripts.config import read_config
from playlearn.adapters.scripts.referee import Referee
from playlearn.games.slingshot.aim import Pull
from playlearn.games.slingshot.level_files import read_level
from playlearn.games.slingshot.observation import observe
from playlearn.games.slingshot.scene import Piece
from playlearn.games.slingshot.shot import shoot
from playlearn.games.slingshot.view import View

TIMES = 20 if FULL_SIZE else 1

LEVEL_WORDS = ['""', '"&#0;"', '"&amp;"', '"&x;"', '"BirdBlack"', '"Circle"', '"BasicBig"']
LEVEL_WORDS += ['""><a:b/><Pig x=""', '""/>' + "<Camera>" * 3000, f'""/><{"N" * 9000} a=""']
LEVEL_WORDS += [f'""/><Novelty type="{"n" * 9000}"', '""/><!-- --><?a b?><![CDATA[]]><TNT x="0"']

GAME = b"""script = "main.py"
keys = ["left", "right + tap space"]
score = "game.score - 2"
over = "lives == 0 or shows('over')"
start = ["wait 3", "click 30 40", "return"]
frame_skip = 4
crop = [0, 40, 640, 440]
death_penalty = 1.0
folder = "."
workdir = "."
"""
GAME_TEXTS = ["", " ", "\0", "+", "tap", "a" * 9000, "a/" * 3000, "loop", "loop/x.py", "main.py/x"]
GAME_TEXTS += ["(yield)", "await x", "*x", "lambda a, a: 0", "(" * 3000, "-" * 9000 + "1", "# x"]
GAME_TEXTS += ["x" + "+x" * 600, "x" + ".x" * 9000, "wait " + "9" * 5000, "wait \u00b2", "~nobody"]
GAME_WORDS = [*map(json.dumps, GAME_TEXTS), "1", "true", "[]", "[[]]", "{a = 1}", "1979-05-27"]
GAME_WORDS += ["[" * 900 + "]" * 900, "0x" + "f" * 5000]

SCENE_WORDS = ['"Slingshot"', '"Ground"', '"pig"', '"wood_triang"', '"ice_circle"', '"bird_red"']
SCENE_WORDS += ['"Object"', '"vertices"', '"\\ud800"', "null", "[]", "{}", "1"]


def test_levels(tmp_path):
    path = tmp_path / "level.xml"

    def attempt(rng):
        path.write_bytes(damaged(LEVEL_FILE.encode(), rng, LEVEL_WORDS))
        scene = read_level(path)
        assert np.isfinite(observe(shoot(scene, Pull.at(0.4, 1.0)))).all()

    fuzz(attempt, 100 * TIMES, tmp_path)


def test_game_toml(tmp_path):
    path = tmp_path / "game.toml"
    (tmp_path / "main.py").touch()
    (tmp_path / "loop").symlink_to("loop")

    def attempt(rng):
        path.write_bytes(damaged(GAME, rng, GAME_WORDS))
        Referee(read_config(path), session=None)

    fuzz(attempt, 300 * TIMES, tmp_path)


class Recording:
    """A socket in memory, which answers each request with the next reply and then falls silent."""

    def __init__(self, replies):
        self._replies, self._unread = iter(replies), b""

    def sendall(self, request):
        self._unread += next(self._replies, b"")

    def setblocking(self, blocking):
        self._silence = BlockingIOError

    def settimeout(self, seconds):
        self._silence = TimeoutError

    def recv(self, count):
        if not self._unread:
            raise self._silence
        part, self._unread = self._unread[:count], self._unread[count:]
        return part

    def close(self):
        pass


def play(dialect, port):
    copy = ServerCopy(HOST, port, ServerOptions(dialect=dialect, timeout=60))
    with contextlib.closing(copy._session):
        copy.reset(0)
        assert np.isfinite(copy.features()).all()
        copy.screen()
        copy.step(MISS)


def replies_of(dialect):
    replies, server = [], GameServer([LEVEL], dialect, detours=[9, 12] * (dialect == "sb"))

    def talk(connection):
        def send(reply):
            replies.append(reply)
            connection.sendall(reply)

        server(mock.Mock(recv=connection.recv, sendall=send))

    with serving(talk) as port:
        play(dialect, port)
    return replies


def painted(reply, rng):
    """Blots and patterns in the colours of things, on a screen that may be of another size."""
    screen = np.frombuffer(reply[8:], np.uint8).reshape(480, 840, 3)
    times = rng.choice([1] * 8 + [2, 4 if FULL_SIZE else 1])
    screen = screen.repeat(times, 0).repeat(times, 1)
    screen = screen[: rng.choice([None] * 8 + [1, 400]), : rng.choice([None] * 8 + [1, 300])]
    height, width, _ = screen.shape
    for _ in range(rng.choice([1, 3, 20])):
        top, left, period = rng.randrange(height), rng.randrange(width), rng.choice([2, 5, 9, 9000])
        blot = screen[top:, left:][: rng.choice([1, 3, 40, None]), : rng.choice([1, 3, 40, None])]
        rows, columns = np.ogrid[: blot.shape[0], : blot.shape[1]]
        inside = (rows % period < period - 1) & (columns % period < period - 1)
        blot[inside] = rng.choice([_SLING, *_COLOURS.values()])[0]
    return struct.pack(">ii", width, height) + screen.tobytes()


def rewritten(reply, rng):
    text = damaged(reply[4:-5].replace(b"}}, ", b"}},\n"), rng, SCENE_WORDS) + reply[-5:]
    return struct.pack(">i", len(text)) + text


def test_a_speckled_screenshot_is_refused_and_a_sliver_shows_nothing():
    screen = np.zeros((480, 840, 3), np.uint8)
    screen[np.ix_(np.arange(480) % 5 < 4, np.arange(840) % 5 < 4)] = _SLING[0]
    with pytest.raises(UnreadableSceneError, match="patches of one colour"):
        read_screenshot(screen)
    assert read_screenshot(screen[:, :1].copy()) is None


def test_a_huge_object_is_drawn_and_one_past_all_reason_is_refused():
    def seen(side):
        block = Piece(LEVEL.pieces[1].kind._replace(width=side, height=side), 0, 0)
        return read_ground_truth(ground_truth(LEVEL._replace(pieces=(block,)))).scene

    assert View(seen(900)).still(seen(900)).any()
    with pytest.raises(UnreadableSceneError, match="far outside"):
        seen(9000)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_servers(dialect, tmp_path):
    good = replies_of(dialect)
    scene = next(number for number, reply in enumerate(good) if len(reply) > 100)

    def attempt(rng):
        replies, number = list(good), rng.randrange(len(good))
        if rng.random() < 0.6:
            replies[scene] = (painted if dialect == "classic" else rewritten)(good[scene], rng)
        else:
            replies[number] = damaged(good[number][:12], rng) + good[number][12:]
        with (
            mock.patch("socket.create_connection", return_value=Recording(replies)),
            mock.patch("time.sleep"),
        ):
            play(dialect, 0)

    fuzz(attempt, (8 if dialect == "classic" else 25) * TIMES, tmp_path)
