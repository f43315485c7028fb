import shutil
import tomllib
from pathlib import Path

import pytest

from playlearn.adapters.scripts.inspection import inspect_script
from playlearn.core.errors import UserError

EXAMPLE = Path(__file__).parents[2] / "examples" / "starfall" / "main.py"


@pytest.fixture
def inspect(write_game):
    def inspect_(setup, frame=None):
        path = write_game(setup, frame)
        path.unlink()
        inspection = inspect_script(path.with_name("main.py"))
        return tomllib.loads(inspection.text), inspection.doubts

    return inspect_


def test_the_example_game_needs_no_help(tmp_path):
    inspection = inspect_script(Path(shutil.copy(EXAMPLE, tmp_path)))
    assert tomllib.loads(inspection.path.read_text()) == {
        "script": "main.py",
        "keys": ["left", "right"],
        "start": ["space"],
        "score": "game.score",
        "over": "game.over",
        "frame_skip": 4,
    }
    assert inspection.doubts == []


def test_a_click_menu_a_tapped_key_and_an_oddly_named_score(inspect):
    fields, _ = inspect(
        """
        def write(text, x, y):
            image = pygame.font.Font(None, 20).render(text, True, "white")
            screen.blit(image, image.get_rect(center=(x, y)))
        def farewell():
            while True:
                pygame.event.get(); write("Game over", 100, 50); pygame.display.flip()
        while not any(e.type == pygame.MOUSEBUTTONDOWN and e.pos[1] > 70
                      for e in pygame.event.get()):
            write("Title", 100, 20); write("Play", 100, 80); pygame.display.flip()
        hops = age = best = x = 0
        paused = False
        """,
        """
        pressed = [e.key for e in events if e.type == pygame.KEYDOWN]
        if pygame.K_x in pressed: sys.exit()
        paused ^= pygame.K_c in pressed
        if not paused:
            hops += pygame.K_UP in pressed; age += 1; best = max(50, hops)
        pygame.draw.rect(screen, "red", (age, 90 - hops, 5, 5))
        write(f"Best: {best}", 50, 10); write(f"Score: {hops}", 150, 10)
        if age > 150: farewell()
        """,
    )
    assert fields["start"] == ["click 100 80"]
    assert fields["keys"] == ["tap up"]
    assert fields["score"] == "hops"
    assert fields["over"] == "inside('farewell')"


def test_a_snake_gets_every_turn_and_a_decision_for_each_cell(inspect):
    fields, _ = inspect(
        """
        TURNS = {pygame.K_LEFT: -1, pygame.K_RIGHT: 1, pygame.K_UP: -1j, pygame.K_DOWN: 1j}
        head, heading = 1 + 5j, 1
        """,
        """
        for event in events:
            if event.type == pygame.KEYDOWN and TURNS.get(event.key, -heading) != -heading:
                heading = TURNS[event.key]
        head += heading
        if not (0 <= head.real < 20 and 0 <= head.imag < 10): sys.exit()
        pygame.draw.rect(screen, "green", (head.real * 10, head.imag * 10, 10, 10))
        """,
    )
    assert {key.split()[-1] for key in fields["keys"]} == {"left", "right", "up", "down"}
    assert fields["frame_skip"] == 1


def test_it_says_what_it_could_not_find(inspect):
    fields, doubts = inspect("", "if pygame.time.get_ticks() > 3000: sys.exit()")
    assert fields["score"] == "seconds()"
    assert any("No key" in doubt for doubt in doubts)
    assert any("No score" in doubt for doubt in doubts)


def test_it_never_overwrites(write_game):
    path = write_game()
    before = path.read_text()
    with pytest.raises(UserError, match="already exists"):
        inspect_script(path.with_name("main.py"))
    assert path.read_text() == before


@pytest.mark.parametrize(("asset", "field"), [("level.txt", "workdir"), ("../level.txt", "folder")])
def test_it_finds_files_kept_above_the_script(write_game, tmp_path, asset, field):
    write_game(f"open({asset!r}).close()", "if pygame.time.get_ticks() > 2000: sys.exit()")
    (tmp_path / "level.txt").touch()
    (tmp_path / "code").mkdir()
    script = (tmp_path / "main.py").rename(tmp_path / "code" / "main.py")
    assert tomllib.loads(inspect_script(script).text)[field] == ".."
