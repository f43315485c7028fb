import contextlib
import math
import random
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from playlearn.core.errors import UserError
from playlearn.core.tables import PRESENT
from playlearn.games.slingshot import baselines
from playlearn.games.slingshot.aim import Pull
from playlearn.games.slingshot.generator import generate
from playlearn.games.slingshot.kinds import BIRDS, MATERIALS, Category
from playlearn.games.slingshot.level_files import read_level, read_levels
from playlearn.games.slingshot.observation import observe
from playlearn.games.slingshot.rules import ORIGINAL, PHYQ
from playlearn.games.slingshot.shot import settle, shoot

PIG = '<Pig type="BasicSmall" x="3" y="-3.25"/>'
LEVEL = f"""<?xml version="1.0" encoding="utf-16"?>
<Level width ="2">
<Camera x="0" y="-1" minWidth="25" maxWidth="35">
<Birds><Bird type="BirdBlue"/><Bird type="BirdRed"/></Birds>
<Slingshot x="-12" y="-2.5">
<GameObjects>
{PIG}
<Block type="Triangle" material="ice" x="1.5" y="-3.1" rotation="0" id="7"/>
<TNT type="" x="5" y="-4"/>
<Platform type="Platform" x="6" y="0" rotation="15" scaleX="-4"/>
</GameObjects>
</Level>
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        path = tmp_path / "mine.xml"
        path.write_bytes(text.encode(encoding))
        return read_level(path, **options)

    return read


def test_a_level_is_read_and_comes_to_rest(read):
    scene = read(LEVEL)
    pig, wedge, tnt, shelf = scene.pieces
    assert (scene.rules, scene.pivot, scene.half_width) == (PHYQ, (-12.15, -1.7), 17.5)
    assert scene.birds == (PHYQ.birds["BirdBlue"], PHYQ.birds["BirdRed"])
    assert (pig.x, wedge.x, tnt.y) == pytest.approx((3, 1.5, -3.5 + 0.32), abs=0.03)
    assert wedge.kind == PHYQ.blocks["Triangle", Category.ICE]
    assert (*shelf.kind[2:4], shelf.angle) == pytest.approx((2.56, 0.64, math.radians(15)))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (LEVEL, "utf-16"),
        (LEVEL, "utf-8-sig"),
        ("\n" + LEVEL.replace("\n", "\r\n"), "utf-8"),
        (LEVEL.replace("1.5", "1,5"), "utf-8"),
        (LEVEL.replace('"', "'").replace("<Birds>", "<!-- é --><Birds>"), "cp1252"),
        (LEVEL.replace('5">', '5"/>'), "utf-8"),
    ],
)
def test_other_spellings_give_the_same_level(read, text, encoding):
    assert read(text, encoding) == read(LEVEL)


def test_the_sling_tells_the_rules_unless_they_are_given(read):
    older = LEVEL.replace('x="-12"', 'x="-8"')
    assert (read(older).rules, read(older, rules=PHYQ).rules) == (ORIGINAL, PHYQ)


def test_a_level_that_shoots_left_is_mirrored(read):
    scene = read(LEVEL.replace('x="-12"', 'x="12"'))
    corners = sorted((round(x, 1), round(y, 1)) for x, y in scene.pieces[1].outline())
    assert scene.pivot == (-12.15, -1.7)
    assert corners == [(-1.9, -3.5), (-1.1, -3.5), (-1.1, -2.7)]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "must start with <Level>"),
        ("<html></html>", "must start with <Level>"),
        (LEVEL.replace('x="3"', 'x="three"'), "line 7: <Pig> has x='three'"),
        (LEVEL.replace('x="3"', 'x="nan"'), "line 7: <Pig> has x='nan'"),
        (LEVEL.replace('x="3"', ""), "line 7: <Pig> has no x"),
        (LEVEL.replace('x="3"', "x=3"), "line 7: .*<Pig"),
        (LEVEL.replace('x="3"', 'x="&three;"'), "line 7: .*three"),
        (LEVEL.replace("<TNT", "<Tnt"), "line 9: .*<Tnt>"),
        (LEVEL.replace("ice", "gold"), "line 8: <Block> needs the material 'gold'"),
        (LEVEL.replace("BirdRed", "novel_object_1"), "<Bird> needs the type 'novel_object_1'"),
        (LEVEL.replace('<TNT type="', '<Novelty type="Fan'), "<Novelty> needs a Fan"),
        (LEVEL.replace(PIG, ""), "has no pigs"),
        (LEVEL.replace("<Slingshot", "<Score"), "one <Slingshot>, not 0"),
        (LEVEL.partition("<TNT")[0], "cut short"),
        (LEVEL.replace(PIG, PIG * 315), "320 birds and <GameObjects>. The limit is 319"),
        (LEVEL.replace("<Level", '<!DOCTYPE a [<!ENTITY b "c">]><Level'), "entities"),
        (LEVEL + " " * 10**6, "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_levels_are_refused_by_name(read, text, complaint):
    with pytest.raises(UserError, match=f"mine.xml.*{complaint}"):
        read(text)


def test_the_largest_level_is_observed_whole(read):
    shelves = "".join(f'<Platform x="{n / 30}" y="9"/>' for n in range(313))
    assert observe(read(LEVEL.replace(PIG, PIG + shelves)))[:, PRESENT].all()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(LEVEL)), st.integers(0, 30), st.text(max_size=3))
def test_a_damaged_file_is_read_or_refused(read, start, length, junk):
    with contextlib.suppress(UserError):
        read(LEVEL[:start] + junk + LEVEL[start + length :])


def test_a_folder_skips_and_lists_what_cannot_be_played(tmp_path):
    (tmp_path / "empty.xml").write_text(LEVEL.replace(PIG, ""))
    with pytest.raises(UserError, match="no playable"):
        read_levels(tmp_path)
    (tmp_path / "deeper").mkdir()
    (tmp_path / "deeper/good.XML").write_text(LEVEL)
    scenes, (skipped,) = read_levels(tmp_path)
    assert [path.name for path in scenes] == ["good.XML"]
    assert "empty.xml has no pigs" in skipped


@given(st.integers(0, 2**32))
def test_generated_levels_repeat_differ_by_split_and_stand_still(seed):
    scene = generate(seed)
    assert scene == generate(seed) != generate(seed, "test")
    assert not scene.over
    missed = shoot(scene, Pull(0, -0.3))
    assert (missed.pieces, missed.score) == (scene.pieces, 0)
    # With nothing asleep, too.
    for before, after in zip(scene.pieces, settle(scene).pieces, strict=True):
        assert after[1:3] == pytest.approx(before[1:3], abs=0.05)


def test_generated_levels_use_everything_and_are_fair():
    levels, rng = [generate(seed, "test") for seed in range(300)], random.Random(0)
    kinds = {piece.kind for level in levels for piece in level.pieces}
    assert {bird.category for level in levels for bird in level.birds} == set(BIRDS)
    assert kinds >= {*PHYQ.pigs.values(), PHYQ.tnt}
    assert len({kind[1:4] for kind in kinds if kind.category in MATERIALS}) == 12

    def wins(strategy, count):
        return sum(baselines.play(level, strategy, rng).won for level in levels[:count]) / count

    assert wins(baselines.random_shot, 300) <= 0.15
    assert wins(baselines.aimed_shot, 300) <= 0.45
    assert wins(partial(baselines.searched_shot, tries=300), 20) >= 0.9


def test_a_sling_outside_the_world_is_refused_since_no_shot_could_hit(read):
    with pytest.raises(UserError, match="slingshot beyond the width"):
        read(LEVEL.replace('width ="2"', 'width="1"'))


@pytest.mark.parametrize("place", ['x="1.5"', 'x="5"'])
@pytest.mark.parametrize("far", ['x="30"', 'x="-30"'])
def test_an_object_outside_the_world_is_refused_and_not_dropped(read, place, far):
    with pytest.raises(UserError, match=r"line \d+: <(Block|TNT)> is beyond the width"):
        read(LEVEL.replace(place, far))
