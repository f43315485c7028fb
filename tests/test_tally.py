import numpy as np
import pytest

from playlearn.runs.records import Progress
from playlearn.runs.tally import Tally
from playlearn.show.progress import describe


def test_the_scoring_rate_counts_games_that_have_not_ended():
    tally, rates = Tally(), []
    for rewards in ([1, -3, 0, 0], [0, 0, 2, 0]):
        tally.add_rewards(np.array(rewards, float))
        tally.env_steps += 4
        rates.append(tally.drain_rate())
        assert tally.drain_means() == {}
    assert rates == [-500, 500]
    assert tally.score_rate == pytest.approx(-400)


def test_the_rate_takes_the_place_of_a_stale_score():
    progress = Progress(0.5, 1000, 10, 100, -19, None, "training")
    assert "score -19.0  " in describe(progress)
    assert "score +2.1/1k steps  " in describe(progress._replace(score_rate=2.1))
