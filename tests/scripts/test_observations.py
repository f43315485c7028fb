from pathlib import Path

import numpy as np

from playlearn.core.objects import KIND, MAX_OBJECTS, VX, X

EXAMPLES = Path(__file__).parents[2] / "examples"
FAST = {"screen": False, "objects": True}


def test_objects_are_what_moves_and_not_text_or_scenery(play):
    copy = play(
        """
        class Ship(pygame.sprite.Sprite):
            image = pygame.Surface((10, 10))
        ships = [Ship(), Ship()]
        for ship, x in zip(ships, (20, 40)):
            ship.rect = pygame.Rect(x, 20, 10, 10)
        group = pygame.sprite.Group(ships)
        sky = pygame.Surface((200, 100))
        x = 100
        """,
        """
        ships[0].rect.x += 9; ships[1].rect.x -= 9; x += 1
        screen.blit(sky, (0, 0))
        screen.blit(pygame.font.Font(None, 20).render("0", True, "red"), (50, 50))
        group.draw(screen)
        pygame.draw.circle(screen, "red", (x, 60), 4)
        pygame.draw.rect(screen, "red", (500, 0, 5, 5))
        """,
        needs=FAST,
        crop=[10, 10, 180, 80],
    )
    copy.step(0)
    objects = copy.listed()
    # The ships have crossed, so matching by nearness would get their velocities wrong.
    assert objects[:, X:].tolist() == [
        [33, 15, 10, 10, 9, 0],
        [17, 15, 10, 10, -9, 0],
        [92, 50, 8, 8, 1, 0],
    ]
    assert objects[0, KIND] == objects[1, KIND] != objects[2, KIND]


def test_a_scaled_canvas_and_a_composed_picture_are_unpacked(play):
    copy = play(
        """
        canvas = pygame.Surface((100, 50))
        pipes = pygame.Surface((10, 100), pygame.SRCALPHA)
        pipes.fill("green", (0, 0, 10, 30))
        pipes.fill("green", (0, 70, 10, 30))
        x = 0
        """,
        """
        x += 1
        canvas.fill("black")
        pygame.draw.rect(canvas, "red", (x, 10, 4, 4))
        screen.blit(pygame.transform.scale(canvas, (200, 100)), (0, 0))
        screen.blit(pipes, (150, 0))
        """,
        needs=FAST,
        frame_skip=2,
    )
    copy.rewards(0, 0, 0)
    assert copy.listed()[:, X:].tolist() == [
        [18, 24, 8, 8, 4, 0],
        [155, 15, 10, 30, 0, 0],
        [155, 85, 10, 30, 0, 0],
    ]


def test_a_crowd_does_not_push_out_the_player(play):
    frame = """
        pygame.draw.circle(screen, "red", (50, 50), 9)
        for i in range(900): pygame.draw.rect(screen, "green", (i % 100, i // 100, 1, 1))
    """
    objects = play("", frame, needs=FAST).listed()
    assert len(objects) == MAX_OBJECTS
    assert objects[0, X:].tolist() == [50, 50, 18, 18, 0, 0]


def test_kinds_survive_an_edit_that_moves_lines(play):
    frame = "pygame.draw.rect(screen, 'red', (5, 5, 5, 5))"
    before = play("", frame, needs=FAST).listed()
    after = play("\n\nprint('new')\n", frame, needs=FAST).listed()
    assert len(before) == 1
    assert np.array_equal(before, after)


def test_returned_rectangles_are_real_without_drawing(play):
    frame = "score += pygame.draw.rect(screen, 'red', (190, 0, 50, 5)).width"
    assert play("", frame, needs={"screen": False}).rewards(0) == [10]


def test_the_screen_is_cropped_rgb_of_a_constant_size(play):
    copy = play(
        frame="""
        if keys[pygame.K_LEFT]: pygame.display.set_mode((400, 200))
        screen.fill((1, 2, 3)); screen.set_at((11, 22), (200, 100, 50))
        """,
        crop=[10, 20, 33, 30],
    )
    assert copy.screen()[2, 1].tolist() == [200, 100, 50]
    copy.step(1)
    assert copy.screen().shape == (30, 33, 3)


def test_aliens_plays_the_same_with_and_without_drawing(open_copy):
    copies = [
        open_copy(EXAMPLES / "aliens", screen=screen, objects=True) for screen in (True, False)
    ]
    speeds = set()
    for action in np.random.default_rng(0).integers(6, size=40).tolist():
        drawn, skipped = ((copy.step(action), copy.listed().tolist()) for copy in copies)
        assert drawn == skipped
        speeds |= {row[VX] for row in drawn[1]}
    assert {30, -30} <= speeds  # the player, at 10 pixels a frame
