"""A PyGame script from `inspect` to a trained player, as the tutorial goes."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from gymnasium.utils.env_checker import check_env
from PIL import Image
from test_resume import before_call, essence, fill_disk

import playlearn
from playlearn.runs.checkpoint import Checkpoint

EXAMPLE = Path(__file__).parent.parent / "examples" / "starfall" / "main.py"
FEW = ["copies=2", "dqn.warmup=100", "eval.episodes=1", "eval.final_episodes=1"]
WALKER = """
import pygame, random
screen = pygame.display.set_mode((120, 60))
x, score = random.randrange(40, 80), 0
for frame in range(200):
    pygame.event.get()
    keys = pygame.key.get_pressed()
    x = min(110, max(0, x + keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]))
    score += x > 70
    screen.fill("black")
    pygame.draw.rect(screen, "white", (x, 20, 8, 8))
    {twist}
    pygame.display.flip()
"""


def walker(folder, twist="pass"):
    (folder / "walk.py").write_text(WALKER.format(twist=twist))
    path = folder / "game.toml"
    path.write_text('script = "walk.py"\nkeys = ["left", "right"]\nscore = "score"\n')
    return path


def test_the_tutorial(command):
    Path("my game").mkdir()
    script = shutil.copy(EXAMPLE, "my game")
    status, _, err = command("train", script)
    assert (status, "playlearn inspect" in err) == (2, True)
    assert command("inspect", script)[0] == 0
    found = json.loads(command("check", script, "--json")[1])
    assert all(found[name] for name in ("responds", "score_moves", "episodes_end", "repeats"))
    assert found["obs"] == "objects"
    assert command("train", script, "--steps", 600, "--out", "run", "--set", *FEW)[0] == 0
    assert command("watch", "run", "--video", "play.gif", "--seconds", 1)[0] == 0
    assert Image.open("play.gif").n_frames == 15

    toml = Path("my game/game.toml")
    toml.write_text("crop = [0, 0, 200, 200]\n" + toml.read_text())
    status, _, err = command("eval", "run")
    assert (status, "crop" in err) == (2, True)


@pytest.mark.parametrize("obs", ["objects", "pixels"])
def test_a_player_learns_and_plays_through_make(tmp_path, obs):
    game = walker(tmp_path)
    small = ["vision.size=[24,24]", "dqn.batch=32", "dqn.epsilon_share=0.3"]
    run = playlearn.train(game, obs=obs, steps=3000, out=tmp_path / "run", set=FEW + small)
    player, score, over = playlearn.load(run), 0, False
    with playlearn.make(game, obs=obs) as env:
        check_env(env, skip_render_check=True)
        seen, _ = env.reset(seed=1)
        while not over:
            seen, reward, over, _, _ = env.step(player.act(seen))
            score += reward
    assert score > 150


def test_a_script_resumes_exactly(tmp_path, monkeypatch):
    game, often = walker(tmp_path), [*FEW, "checkpoint_seconds=0.01"]
    unbroken = playlearn.train(game, steps=1000, out=tmp_path / "a", set=often)
    with monkeypatch.context() as patch:
        before_call(patch, Checkpoint, "save", 4, fill_disk)
        with pytest.raises(OSError, match="No space"):
            playlearn.train(game, steps=1000, out=tmp_path / "b", set=often)
    assert essence(playlearn.resume(tmp_path / "b")) == essence(unbroken)


def test_a_crash_is_saved_and_replayed(command, tmp_path):
    game = walker(tmp_path, "assert not (x < 40 and frame == 101), 'too far left'")
    status, out, _ = command("train", game, "--steps", 1500, "--out", "run", "--set", *FEW)
    assert (status, "Crash: AssertionError: too far left" in out) == (0, True)
    assert "too far left" in command("watch", "run", "--crash", 1, "--video", "crash.mp4")[1]
    walker(tmp_path)
    assert "no longer" in command("watch", "run", "--crash", 1, "--video", "crash.mp4")[1]


def test_a_resized_or_moved_game_is_refused(command, tmp_path):
    game = walker(tmp_path)
    playlearn.train(game, obs="pixels", steps=1, out="run", set=FEW)
    script = tmp_path / "walk.py"
    script.write_text(script.read_text().replace("(120, 60)", "(100, 40)"))
    status, _, err = command("eval", "run", "--episodes", 1)
    assert (status, "120 x 60 screen" in err) == (2, True)
    walker(tmp_path).rename("moved.toml")
    assert "--game" in command("eval", "run")[2]
    assert command("eval", "run", "--game", "moved.toml", "--episodes", 1)[0] == 0


def test_make_works_in_a_daemon_and_python_exits_without_closing_it(tmp_path):
    code = (
        "import multiprocessing, sys, playlearn\n"
        "multiprocessing.current_process().daemon = True\n"
        "env = playlearn.make(sys.argv[1], obs='pixels')\n"
        "assert env.reset()[0].shape == (60, 120, 3)"
    )
    assert (
        subprocess.run([sys.executable, "-c", code, walker(tmp_path)], timeout=120).returncode == 0
    )
