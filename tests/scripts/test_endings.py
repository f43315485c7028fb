"""Scores, ends of episodes, crashes and refusals."""

import pytest

from playlearn.adapters.contract import Outcome
from playlearn.adapters.scripts import folder
from playlearn.core.errors import UserError


def play_out(copy):
    outcomes = [copy.step(0)]
    while not (outcomes[-1].terminated or outcomes[-1].truncated):
        outcomes.append(copy.step(0))
    return sum(outcome.reward for outcome in outcomes), outcomes[-1]


HELPERS = """
    def finish():
        pass
    def end_screen():
        while True:
            pygame.event.get()
    message = pygame.font.Font(None, 20).render("GAME  OVER", True, "red")
    panel = pygame.Surface((120, 40))
    panel.blit(message, (0, 0))
    dead = False
"""


@pytest.mark.parametrize(
    ("ending", "over"),
    [
        ("pygame.quit(); sys.exit()", ""),
        ("pygame.quit()", ""),
        ("dead = True", "late.flag or dead"),
        ("end_screen()", "inside('end_screen')"),
        ("finish()", "called('finish')"),
        ("screen.blit(panel, (0, 0))", "shows('game over')"),
    ],
)
def test_the_end_is_caught_inside_a_frame_skip(play, ending, over):
    frame = f"score += 1\nif score == 7: {ending}\nif score > 99: late.flag = True"
    total, last = play_out(play(HELPERS, frame, over=over, frame_skip=4))
    assert (total, last.terminated, last.crash) == (6, True, "")


@pytest.mark.parametrize("over", ["", "dead", "dropped(score)"])
def test_a_wiped_score_is_the_end_and_no_loss(play, over):
    frame = "score += 1\nif score == 7: score, dead = 0, True"
    total, last = play_out(play("dead = False", frame, over=over))
    assert (total, last.terminated) == (5, True)


def test_a_difference_may_fall_and_the_step_limit_truncates(play):
    copy = play("rival = -2", "rival += 1", score="score - rival", step_limit=3)
    assert play_out(copy) == (-3, Outcome(-1, terminated=False, truncated=True))


def test_the_score_is_found_past_an_inner_self(play):
    copy = play(
        """
        class View:
            def show(self): pygame.display.flip()
        class Game:
            points = 0
            def run(self):
                while True:
                    pygame.event.get(); self.points += 2; View().show()
        Game().run()
        """,
        score="self.points",
    )
    assert copy.rewards(0, 0) == [2, 2]


def test_the_score_can_be_read_from_text(play):
    copy = play(
        "import pygame.freetype\nfont = pygame.freetype.Font(None, 12)",
        "font.render_to(screen, (0, 0), f'Gold: {pygame.time.get_ticks()}')",
        score="drawn_number('gold')",
    )
    assert copy.rewards(0, 0) == [20, 20]


def test_a_crash_is_reported_with_real_paths_and_play_goes_on(play, tmp_path):
    copy = play(frame="if keys[pygame.K_LEFT]: screen.blit(None, (0, 0))", needs={"screen": False})
    outcome = copy.step(1)
    assert outcome.truncated
    assert str(tmp_path / "main.py") in outcome.crash
    assert outcome.crash.count('File "') == 1
    copy.reset(1)
    assert copy.step(0) == Outcome(0, terminated=False, truncated=False)


@pytest.mark.parametrize(
    ("setup", "fields", "message"),
    [
        ("1 / 0", {}, "(?s)in its own code.*ZeroDivisionError"),
        ("sys.exit()", {}, "ended before play"),
        ("pygame.mixer.Sound('boom.wav')", {}, "boom.wav, which is missing"),
        ("pygame.image.load('MAIN.py')", {}, "Letter case matters"),
        ("try: input()\nexcept: pass", {}, r"(?s)typed in the terminal.*line 7"),
        ("import threading; threading.Thread().start()", {}, "starts a thread"),
        ("pygame.display.set_mode((9, 9), pygame.OPENGL)", {}, "OpenGL"),
        ("", {"score": "scoer"}, "Near names: score"),
        ("", {"over": "inside('game_ovr')"}, "no name 'game_ovr'"),
        ("", {"over": "score == 0"}, "true before play begins"),
        ("", {"crop": [0, 0, 300, 50]}, "outside the game's 200 x 100"),
    ],
)
def test_problems_are_named_before_play(play, setup, fields, message):
    with pytest.raises(UserError, match=message):
        play(setup, "pass", **fields)


def test_a_score_that_never_evaluates_lists_live_names(play):
    copy = play(
        "class Game: points = 0\ngame = Game(); game.points = 1",
        "pass",
        score="points",
        frame_skip=700,
    )
    with pytest.raises(UserError, match=r"Near names: .*game\.points"):
        copy.step(0)


def test_a_hang_names_its_line(play):
    copy = play(
        "from playlearn.adapters.scripts import watchdog\nwatchdog.PLAY_SECONDS = 0.5",
        "while keys[pygame.K_LEFT]: score = 0",
    )
    with pytest.raises(UserError, match=r"(?s)hangs.*while keys\[pygame.K_LEFT\]"):
        copy.step(1)


def test_a_huge_folder_is_refused_but_runs_and_environments_do_not_count(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "MAX_FILES", 3)
    monkeypatch.setattr(folder.tempfile, "tempdir", str(tmp_path))
    game = tmp_path / "game"
    for name in ("main.py", ".git/a", "env/pyvenv.cfg", "env/b", "runs/one/metrics.jsonl"):
        (game / name).parent.mkdir(parents=True, exist_ok=True)
        (game / name).touch()
    assert [file.name for file in folder.PrivateFolder(game).files] == ["main.py"]
    for name in "abc":
        (game / name).touch()
    with pytest.raises(UserError, match="more than 3 files"):
        folder.PrivateFolder(game)


def test_a_crash_that_passes_through_pygame_quit_is_still_a_crash(play):
    game = play("""
        try:
            for frame in range(3):
                pygame.event.get()
                pygame.display.flip()
            1 / 0
        finally:
            pygame.quit()
    """)
    assert "ZeroDivisionError" in "".join(game.step(0).crash for _ in range(3))


def test_a_crash_at_launch_on_a_rare_seed_is_a_finding(play):
    game = play("assert random.random() > 0.2, 'bad level'", "pass")
    crashes = []
    for seed in range(20):
        game.reset(seed)
        assert game.screen().shape == (100, 200, 3)
        crashes.append("bad level" in game.step(0).crash)
    assert 0 < sum(crashes) < 10
