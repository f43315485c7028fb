import json

import pygame
import pytest
from birds.servers import GameServer, serving
from gymnasium.utils.env_checker import check_env
from PIL import Image, ImageSequence

import playlearn
from playlearn.games.slingshot.aim import Pull
from playlearn.games.slingshot.generator import generate
from playlearn.games.slingshot.rules import PHYQ
from playlearn.games.slingshot.scene import Piece, Scene
from playlearn.games.slingshot.shot import shoot
from playlearn.games.slingshot.window import Table

# Even a bird that only drops off the sling lands on this pig.
EASY = """<Level width="2"><Bird type="BirdBlack"/><Slingshot x="-12" y="-2.5"/>
<Pig type="BasicSmall" x="-11.9" y="-3.25"/><Platform x="-11" y="0" scaleY="20"/></Level>"""
BRIEF = {"copies": 2, "workers": 0, "eval.episodes": 2, "eval.final_episodes": 2}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slingshot") / "run"
    playlearn.train("slingshot", steps=20, out=folder, set=BRIEF)
    return folder


def test_it_is_a_gymnasium_environment():
    with playlearn.make("slingshot") as env:
        check_env(env, skip_render_check=True)
        assert (env.observation_space.shape, env.action_space.shape) == ((3200,), (3,))


def test_eval_plays_a_folder_and_lists_what_it_skips(command, tmp_path, caplog):
    (tmp_path / "easy.xml").write_text(EASY)
    (tmp_path / "pink.xml").write_text(EASY.replace("BasicSmall", "PinkPig"))
    status, out, errors = command("eval", "slingshot", "--set", "game.levels=.", "--json")
    assert (status, json.loads(out)["win_rate"]) == (0, 1)
    assert "pink.xml" in errors + caplog.text


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--set", "game.levels=absent.xml"], "absent.xml"),
        (["--set", "game.split=tset"], "Did you mean 'test'"),
        (["--set", "game.rules=original"], "is for game.levels"),
        (["--game", "aibirds://127.0.0.1:port"], "aibirds://HOST:PORT"),
    ],
)
def test_mistakes_are_named(run, command, arguments, complaint):
    status, _, errors = command("eval", run, *arguments)
    assert status == 2
    assert complaint in errors


def test_a_video_shows_the_shot(run, command, tmp_path):
    (tmp_path / "easy.xml").write_text(EASY)
    assert command("watch", run, "--video", "shot.gif", "--set", "game.levels=easy.xml")[0] == 0
    with Image.open(tmp_path / "shot.gif") as video:
        assert video.n_frames > 40


def test_a_player_of_slingshot_plays_a_server(run, command):
    server = GameServer([generate(1), generate(2)], "sb-0.3.8")
    with serving(server) as port:
        game = "--game", f"aibirds://127.0.0.1:{port}", "--set", "game.dialect=sb-0.3.8"
        status, out, _ = command("eval", run, *game, "--episodes", 3, "--json")
    result = json.loads(out)
    assert (status, len(result["scores"]), "win_rate" in result) == (0, 3, True)
    assert sum(result["lengths"]) == len(server.pulls)


def test_training_on_a_server_resumes_after_it_hangs_up(command):
    server = GameServer([generate(1)], "sb", shots_until_failure=2)
    with serving(server) as port:
        brief = "--steps", 4, "--set", "eval.final_episodes=1", "--out", "run"
        status, _, errors = command("train", f"aibirds://127.0.0.1:{port}", *brief)
        assert status == 1
        assert "closed the connection" in errors
        assert command("resume", "run")[0] == 0


def test_a_person_drags_shoots_and_taps():
    pig = Piece(PHYQ.pigs["BasicSmall"], 0, -3.255)
    level = Scene((pig,), (PHYQ.birds["BirdBlack"],))
    table = Table(lambda number: level._replace(score=number))

    def mouse(kind, *position):
        table.handle(pygame.Event(kind, button=pygame.BUTTON_LEFT, pos=position))

    mouse(pygame.MOUSEBUTTONDOWN, 500, 200)
    mouse(pygame.MOUSEMOTION, 450, 240)
    table.frame()
    mouse(pygame.MOUSEBUTTONUP, 380, 250)
    assert not shoot(level, Pull.limited(1, 50 / 120)).won
    for _ in range(37):
        table.frame()
    mouse(pygame.MOUSEBUTTONDOWN, 0, 0)
    for _ in range(25):
        table.frame()
    assert table.scores == [5000]
    mouse(pygame.MOUSEBUTTONDOWN, 0, 0)
    assert table.scene == level._replace(score=1)


def test_play_opens_the_window_until_it_is_closed(command, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    events = iter([[], [pygame.Event(pygame.QUIT)]])
    monkeypatch.setattr(pygame.event, "get", lambda: next(events))
    status, out, _ = command("play", "slingshot")
    assert (status, out.split(",")[0]) == (0, "Drag to aim")


@pytest.mark.parametrize("seconds", [0.01, 0.5])
def test_a_video_shorter_than_a_shot_has_the_length_asked_for(command, seconds):
    assert command("watch", "slingshot", "--video", "part.gif", "--seconds", seconds)[0] == 0
    with Image.open("part.gif") as video:
        lengths = [frame.info["duration"] for frame in ImageSequence.Iterator(video)]
    assert sum(lengths) / 1000 == pytest.approx(seconds, abs=0.1)
