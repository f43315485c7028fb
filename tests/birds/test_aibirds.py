import contextlib
import json
import math
import socket
import struct

import numpy as np
import pytest
from birds.servers import GameServer, ground_truth, scripted, serving
from hypothesis import given
from hypothesis import strategies as st

from playlearn.adapters.aibirds.client import Client, GameState
from playlearn.adapters.aibirds.copy import ServerCopy
from playlearn.adapters.aibirds.ground_truth import read_ground_truth
from playlearn.adapters.aibirds.options import ServerOptions
from playlearn.adapters.aibirds.outlines import UnreadableSceneError
from playlearn.adapters.aibirds.screenshot import read_screenshot
from playlearn.adapters.aibirds.session import Session
from playlearn.adapters.aibirds.wire import ServerError
from playlearn.core.errors import PlaylearnError, UserError
from playlearn.core.tables import ANGLE, CATEGORY, X
from playlearn.games.slingshot.aim import Pull, arcs_through
from playlearn.games.slingshot.kinds import Category, platform
from playlearn.games.slingshot.observation import SCALE, observe
from playlearn.games.slingshot.rules import PHYQ
from playlearn.games.slingshot.scene import Piece, Scene
from playlearn.games.slingshot.shot import settle
from playlearn.games.slingshot.view import View

HOST, DIALECTS = "127.0.0.1", ["classic", "sb-0.3.8", "sb"]
LEVEL = settle(
    Scene(
        (
            Piece(PHYQ.pigs["BasicMedium"], -4, -3.1),
            Piece(PHYQ.blocks["RectBig", Category.WOOD], 0, -2.5, math.pi / 2),
            Piece(PHYQ.blocks["Circle", Category.STONE], 1, -3.1),
            Piece(PHYQ.blocks["Triangle", Category.ICE], 2.2, -3.1),
            Piece(PHYQ.blocks["SquareHole", Category.ICE], 3.4, -3.1),
            Piece(PHYQ.tnt, 4.5, -3.15),
            Piece(platform(3, 0.5), 2, 2, 0.4),
        ),
        tuple(PHYQ.birds[f"Bird{name}"] for name in ("Yellow", "Red", "Black", "White", "Blue")),
    )
)
MISS = Pull(0, -0.3).action().tolist()


def assert_alike(table, scene, units=0.15):
    expected = observe(scene)
    room = np.full(expected.shape[1], 1e-6)
    room[X:ANGLE], room[ANGLE] = units / SCALE, 0.04
    assert np.argwhere(np.abs(table.reshape(expected.shape) - expected) > room).tolist() == []


@pytest.mark.parametrize(
    ("dialect", "call", "request_hex", "reply", "result"),
    [
        ("classic", Client.configure, "01 000070d8", b"\x01\xff\x15", 21),
        ("classic", Client.state, "0c", b"\5", GameState.PLAYING),
        ("classic", lambda client: client.load_level(3), "33 03", b"\1", True),
        ("classic", Client.current_level, "0e", b"\3", 3),
        (
            "classic",
            lambda client: client.screenshot().shape,
            "0b",
            bytes.fromhex("00000348 000001e0") + bytes(1_209_600),
            (480, 840, 3),
        ),
        (
            "classic",
            lambda client: client.shoot((190, 330), (160, 350), 500, wait=False),
            "29 000000be 0000014a ffffffe2 00000014 00000000 000001f4",
            b"\1",
            True,
        ),
        (
            "sb-0.3.8",
            lambda client: client.shoot((190, 330), (160, 350), 500),
            "1f 000000be 0000014a ffffffe2 00000014 00000000 000001f4",
            b"\1",
            True,
        ),
        ("sb", Client.configure, "01 000070d8 01", bytes(3), 0),
        ("sb", Client.set_speed, "02 00000032", b"\1", None),
        ("sb", lambda client: client.load_level(3), "33 00000003", b"\1", True),
        (
            "sb",
            lambda client: client.shoot((99, 327), (60, 380), 500),
            "1f 0000003c 0000017c 00000000 000001f4",
            b"\1",
            True,
        ),
        (
            "sb",
            Client.report_no_novelty,
            "42 00000000 3f800000 00000000 00000000 00000000",
            b"\1",
            None,
        ),
        ("sb", Client.ground_truth, "3e", b"\0\0\0\7[]12345", b"[]"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_messages_byte_for_byte(dialect, call, request_hex, reply, result):
    heard = []
    with serving(scripted([reply], heard)) as port:
        assert call(Client(HOST, port, ServerOptions(dialect=dialect))) == result
    assert heard == [bytes.fromhex(request_hex)]


@pytest.mark.parametrize(
    ("call", "replies", "hang_up", "complaint"),
    [
        (Client.state, [], False, "sent nothing in 0.2 s when asked for the game's state"),
        (Client.score, [b"\0\0"], False, "sent only 2 bytes"),
        (Client.ground_truth, [b"\0\0\1\0[{"], True, "closed the connection after 6 bytes"),
        (Client.ground_truth, [b"\x7f\xff\xff\xff"], False, "gave 2147483647 as their length"),
        (Client.screenshot, [struct.pack(">ii", 840, -1)], False, "-1 as the picture's height"),
        (Client.state, [b"H"], False, "gave 72 as the state"),
        (Client.state, [b"\xff"], False, "time limit is up"),
        (Client.screenshot, [b"\xff"], False, "time limit is up"),
        (lambda client: client.state() + client.state(), [b"\5\5"], False, "sent more than"),
    ],
)
def test_a_faulty_server_is_named(call, replies, hang_up, complaint):
    with serving(scripted(replies, hang_up=hang_up)) as port:
        client = Client(HOST, port, ServerOptions(timeout=0.2))
        with pytest.raises(ServerError, match=f"{HOST}:{port} .*{complaint}"):
            call(client)


def test_an_absent_server_is_the_users_mistake():
    with socket.socket() as unheard:
        unheard.bind((HOST, 0))
        with pytest.raises(UserError, match="Cannot connect"):
            Session(*unheard.getsockname(), ServerOptions())


@pytest.mark.parametrize(
    ("spoken", "asked"), [(one, other) for one in DIALECTS for other in DIALECTS if one != other]
)
def test_the_wrong_dialect_is_suspected(spoken, asked):
    def play(port):
        copy = ServerCopy(HOST, port, ServerOptions(dialect=asked, timeout=0.3, shot_timeout=0.3))
        copy.reset(0)
        for _ in range(3):
            copy.step(MISS)

    with (
        serving(GameServer([LEVEL], spoken)) as port,
        pytest.raises(PlaylearnError, match=f"game.dialect={asked} and not"),
    ):
        play(port)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_level_is_seen_and_played_as_in_slingshot(dialect):
    server = GameServer([LEVEL._replace(birds=LEVEL.birds[:1]), LEVEL], dialect)
    with serving(server) as port:
        copy = ServerCopy(HOST, port, ServerOptions(dialect=dialect))
        copy.reset(3)
        assert_alike(copy.features(), LEVEL, units=0.3)
        weak = Pull(0.1, 0.3, 3.0)
        assert copy.step(weak.action().tolist())[:3] == (0, False, False)
        hit = arcs_through(LEVEL.pivot, LEVEL.pigs[0][1:3])[0]
        outcome = copy.step(hit.action().tolist())
        assert (outcome.terminated, outcome.won) == (True, True)
        assert outcome.reward >= 35_000
        copy.reset(0)
        lost = copy.step(MISS)
        assert (lost.terminated, lost.won) == (True, False)
        assert copy.screen().shape == (540, 960, 3)
    assert server.loaded == [2, 1]
    assert server.pulls[0] == pytest.approx(weak, abs=0.03)
    assert server.pulls[1] == pytest.approx(hit, abs=0.005)


def test_an_evaluation_is_answered_until_it_ends():
    server = GameServer([LEVEL], "sb", detours=[0, 11, 9, 12])
    with (
        serving(server) as port,
        contextlib.closing(Session(HOST, port, ServerOptions(server_picks_level=True))) as session,
    ):
        session.start(0)
        assert [each for each in server.messages if each != 12] == [
            1,
            15,
            2,
            68,
            68,
            66,
            53,
            34,
            62,
        ]
        server.detours.append(13)
        with pytest.raises(ServerError, match="ended its evaluation"):
            session.start(0)


def test_copies_take_turns_on_one_connection():
    server = GameServer([LEVEL], "sb")
    with serving(server) as port:
        first, second = (ServerCopy(HOST, port, ServerOptions()) for _ in range(2))
        first.reset(0)
        first.step(MISS)
        second.reset(0)
        first.step(MISS)
    assert_alike(first.features(), LEVEL._replace(birds=LEVEL.birds[2:]))
    assert server.messages.count(1) == 1


@pytest.mark.parametrize(("dev", "facing"), [(True, 1), (False, 1), (False, -1)])
def test_ground_truth_gives_the_games_own_observation(dev, facing):
    assert_alike(observe(read_ground_truth(ground_truth(LEVEL, dev, facing)).scene), LEVEL, 0.1)


@given(st.sampled_from(["RectBig", "RectFat", "Triangle", "TriangleHole"]), st.floats(-3, 3))
def test_an_outline_is_recovered_at_any_angle(name, angle):
    piece = Piece(PHYQ.blocks[name, Category.WOOD], -12.15 + 5, 0, angle)
    (seen,) = read_ground_truth(ground_truth(Scene((piece,), ())), scale=30).scene.pieces
    for x, y in piece.outline():
        assert min(math.dist((x + 12.15, y), corner) for corner in seen.outline()) < 0.12


def test_the_flat_layout_has_y_up():
    def thing(kind, left, bottom, right, top, colour=0):
        corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
        vertices = [{"x": x, "y": y} for x, y in corners]
        return {"type": kind, "vertices": vertices, "colormap": [{"color": colour, "percent": 1}]}

    things = [
        {"type": "Ground", "yindex": 30.0, "colormap": []},
        {"type": "Trajectory", "location": [], "colormap": []},
        thing("Slingshot", 91, 30, 111, 91),
        thing("Object", 385, 30, 415, 90, colour=155),
    ]
    scene = read_ground_truth(json.dumps(things).encode()).scene
    assert observe(scene)[0] == pytest.approx([1, 9, 0.5, -0.04, 0.05, 0.1, 0, 0, 0, 0], abs=1e-6)


@pytest.mark.parametrize("text", [b"", b"{}", b'[{"features": 3}]', b'[{"type": "\xff"}]'])
def test_json_that_is_no_scene_is_refused(text):
    with pytest.raises(UnreadableSceneError):
        read_ground_truth(text)


@given(st.lists(st.tuples(st.integers(300, 304), st.integers(300, 304)), min_size=1, max_size=5))
def test_an_outline_of_a_few_pixels_can_be_observed_and_drawn(points):
    scene = json.loads(ground_truth(LEVEL._replace(pieces=LEVEL.pieces[3:4])))
    scene[0]["features"][-1]["geometry"]["coordinates"] = [points]
    seen = read_ground_truth(json.dumps(scene).encode()).scene
    assert np.isfinite(observe(seen)).all()
    View(seen, (96, 54)).still(seen)


def test_platforms_that_touch_in_a_screenshot_keep_their_outline():
    corner = Piece(platform(0.6, 3), 0, -2), Piece(platform(3, 0.6), 1.2, -0.2)
    scene = LEVEL._replace(pieces=(LEVEL.pieces[0], *corner))
    table = observe(read_screenshot(View(scene, (840, 480)).still(scene)).scene)
    boxes = table[table[:, CATEGORY] == Category.PLATFORM, X:ANGLE] * SCALE
    assert boxes[:, 2] @ boxes[:, 3] == pytest.approx(3.6, rel=0.2)


def test_a_picture_with_no_sling_is_no_scene():
    assert read_screenshot(np.zeros((480, 840, 3), np.uint8)) is None
