import json

import pytest

import playlearn
from playlearn.runs import grading
from playlearn.runs.folder import RunFolder
from playlearn.runs.scores import Scores
from playlearn.runs.skills import _as_whole_games, _likely_range, read_skills


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # With time to spare, the search does not depend on the clock.
        patch.setattr(grading, "_SKILLS", 1000)
        out = tmp_path_factory.mktemp("skills")
        return playlearn.train("platformer", steps=1_200_000, out=out, tensorboard=True)


def test_levels_rise_on_games_that_did_not_choose_them(run):
    easy, medium, hard = (
        playlearn.evaluate(run, skill=skill, episodes=30).mean
        for skill in ("easy", " Medium", "hard")
    )
    assert easy < medium < hard
    assert not list((run.path / "checkpoint").glob("snapshot*"))


def test_the_search_reaches_back_to_before_any_game_had_ended():
    assert _likely_range([(step, None) for step in range(20)] + [(20, 9.0)], 0) == range(21)
    assert _likely_range([(step, step - 15.0) for step in range(20)], 0) == range(9, 16)


@pytest.mark.parametrize(
    ("length", "truncated", "expected"), [(250, 1.0, -8), (250, 0.0, -2), (2000, 1.0, -2)]
)
def test_games_that_were_cut_short_are_ranked_by_their_scoring_rate(length, truncated, expected):
    whole = Scores(19, [19], [1000], 0.0)
    assert _as_whole_games(Scores(-2, [-2], [length], truncated), whole) == expected


def test_a_score_from_part_of_a_game_does_not_make_a_level(tmp_path):
    playlearn.train("gym:CartPole-v1", steps=4000, out=tmp_path, set={"eval.step_limit": 3})
    assert min(skill.scores.mean for skill in read_skills(RunFolder(tmp_path)).values()) > 3


def test_a_level_that_does_not_exist_is_named(run):
    with pytest.raises(playlearn.UserError, match="Did you mean 'easy'"):
        playlearn.load(run, skill="eazy")
    with pytest.raises(playlearn.UserError, match="one policy"):
        playlearn.load(run.path / "latest.safetensors", skill="easy")


def test_tensorboard_reads_the_same_scores_as_the_log(run):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    events = EventAccumulator(str(run.path / "tensorboard")).Reload().Scalars("training/score")
    lines = map(json.loads, (run.path / "metrics.jsonl").read_text().splitlines())
    logged = {line["env_steps"]: line["score"] for line in lines if "score" in line}
    assert {event.step: event.value for event in events} == pytest.approx(logged)
