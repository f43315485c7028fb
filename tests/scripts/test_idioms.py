"""The ways in which real games loop, keep time and read input."""

import pytest

LOOPS = {
    "two flips a frame": """
        while True:
            pygame.event.get(); score += 1
            pygame.display.update(); pygame.display.update(); clock.tick(50)
    """,
    "no drawing": """
        while True:
            pygame.event.get(); score += 1; clock.tick(50)
    """,
    "a delay as well as a clock": """
        while True:
            pygame.time.delay(5); clock.tick(50); pygame.event.get(); score += 1
            pygame.display.flip()
    """,
    "asyncio": """
        import asyncio
        async def main():
            score = 0
            while True:
                pygame.event.get(); score += 1; pygame.display.flip()
                await asyncio.sleep(1000)
        asyncio.run(main())
    """,
    "a bare except": """
        while True:
            try:
                pygame.event.get(); score += 1; pygame.display.flip()
            except:
                pass
    """,
    "a busy wait": """
        while True:
            pygame.event.get(); score += 1; pygame.display.flip()
            end = time.time() + 0.05
            while time.time() < end: pass
    """,
}


@pytest.mark.parametrize("loop", LOOPS.values(), ids=LOOPS)
def test_one_turn_of_the_loop_is_one_frame(play, loop):
    copy = play(loop)
    copy.reset(1)
    assert copy.rewards(0, 0, 0, 0, 0)[2:] == [1, 1, 1]


def test_every_clock_agrees_and_none_sleeps(play):
    copy = play(
        """
        from time import perf_counter
        from datetime import datetime
        began = time.time(), perf_counter(), datetime.now()
        time.sleep(3600); pygame.time.wait(3_600_000); clock.tick()
        """,
        """
        score = pygame.time.get_ticks()
        for seconds in (time.time() - began[0], perf_counter() - began[1],
                        (datetime.now() - began[2]).total_seconds()):
            assert abs(seconds * 1000 - score) < 2
        """,
    )
    assert copy.rewards(0, 0, 0) == [20, 20, 20]


def test_ticks_are_whole_milliseconds_that_add_up(play):
    copy = play(
        """
        while True:
            pygame.event.get(); score += clock.tick(60); pygame.display.flip()
        """
    )
    rewards = copy.rewards(*[0] * 60)
    assert set(rewards) == {16, 17}
    assert abs(sum(rewards) - 1000) <= 1


def test_timers_and_posted_events_survive_a_filtered_get(play):
    copy = play(
        """
        pygame.time.set_timer(pygame.USEREVENT, 100)
        while True:
            for _ in pygame.event.get(pygame.USEREVENT):
                pygame.event.post(pygame.event.Event(pygame.USEREVENT + 1))
            pygame.event.get(pygame.KEYUP)
            while (event := pygame.event.poll()).type != pygame.NOEVENT:
                score += event.type == pygame.USEREVENT + 1
            pygame.display.flip(); clock.tick(50)
        """,
        frame_skip=5,
    )
    assert copy.rewards(0, 0, 0) == [1, 1, 1]


def test_keys_are_held_tapped_or_combined(play):
    copy = play(
        frame="""
        score += keys[pygame.K_LEFT]
        score += 10 * sum(e.type == pygame.KEYDOWN and e.unicode == " " for e in events)
        score += 100 * sum(e.type == pygame.KEYUP and e.key == pygame.K_SPACE for e in events)
        """,
        keys=["space", "tap space", "left + tap space"],
        frame_skip=3,
    )
    assert copy.rewards(1, 1, 0, 2, 2, 3, 0) == [10, 0, 100, 110, 110, 113, 0]


def test_key_repeat_and_event_wait(play):
    copy = play(
        """
        pygame.key.set_repeat(100, 100)
        while True:
            score += pygame.event.wait().type == pygame.KEYDOWN
        """
    )
    assert sum(copy.rewards(*[1] * 34)) == 6


def test_the_mouse_opens_a_menu_and_plays(play):
    copy = play(
        """
        while not any(e.type == pygame.MOUSEBUTTONUP and e.pos == (20, 30)
                      for e in pygame.event.get()):
            pass
        """,
        "score = pygame.mouse.get_pos()[0] + 1000 * pygame.mouse.get_pressed()[0]",
        start=["wait 2", "click 20 30"],
        keys=["pointer right", "mouse left"],
    )
    assert copy.rewards(0, 1, 2) == [0, 3, 1000]


def test_a_seed_decides_the_episode_whatever_came_before(play, tmp_path):
    (tmp_path / "config.py").write_text("import random\ncounts = [random.random()]")
    copy = play(
        """
        import numpy, config
        random.seed()
        sources = [random, random.Random(), random.SystemRandom(), numpy.random,
                   numpy.random.default_rng()]
        """,
        """
        config.counts.append(1)
        score += sum(source.random() for source in sources) + sum(config.counts)
        """,
    )

    def episode(seed):
        copy.reset(seed)
        return copy.rewards(0, 1, 0)

    first, other, again = episode(5), episode(6), episode(5)
    assert first == again != other


def test_saved_files_never_outlive_an_episode(play, tmp_path):
    (tmp_path / "best score.txt").write_text("1")
    copy = play(
        """
        import os, pathlib
        best = pathlib.Path(__file__).with_name("best score.txt")
        gain = int(best.read_text())
        best.write_text("2")
        os.mkdir("saves")
        (pathlib.Path.home() / "save").touch(exist_ok=False)
        """,
        "score += gain",
    )
    copy.reset(0)
    assert copy.rewards(0) == [1]
    assert (tmp_path / "best score.txt").read_text() == "1"
    assert {path.name for path in tmp_path.iterdir()} == {"best score.txt", "game.toml", "main.py"}


def test_the_game_is_silent_and_may_hide_a_standard_module(play, tmp_path, capfd):
    (tmp_path / "platform.py").write_text("GAIN = 7")
    copy = play(
        "import platform", "print('hello'); print('!', file=sys.stderr); score += platform.GAIN"
    )
    assert copy.rewards(0) == [7]
    assert capfd.readouterr() == ("", "")


def test_a_window_shows_the_same_game(play, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    copy = play(frame="score += keys[pygame.K_LEFT]", needs={"window": True})
    assert copy.rewards(0, 1) == [0, 1]


def test_an_installed_package_runs_from_a_private_copy(
    write_game, open_copy, tmp_path, monkeypatch
):
    package = tmp_path / "site" / "arcade_game"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("GAIN = 3")
    write_game("from . import GAIN\nopen(__file__ + '.save', 'x').close()", "score += GAIN")
    (tmp_path / "main.py").rename(package / "__main__.py")
    (tmp_path / "game.toml").write_text('module = "arcade_game"\nkeys = ["a"]\nscore = "score"')
    monkeypatch.syspath_prepend(package.parent)
    copy = open_copy(tmp_path)
    copy.reset(1)
    assert copy.rewards(0) == [12]
    assert not list(package.glob("*.save"))


def test_a_reset_frees_classes_that_type_hints_named(play):
    setup = """
        import gc, typing
        class Pipe: pass
        pipes: typing.List[Pipe] = []
        alive = sum(isinstance(o, type) and o.__name__ == "Pipe" for o in gc.get_objects())
    """
    game = play(setup, "score += alive")
    for seed in range(8):
        game.reset(seed)
    assert game.step(0).reward <= 2
