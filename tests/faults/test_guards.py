"""What travels between processes, machines and files is checked, and arrives unchanged."""

import json
import pickle

import pytest
from birds.servers import GameServer, serving
from gym_games import OBSERVATIONS, Match

from playlearn.adapters.registry import find_game
from playlearn.adapters.scripts.folder import _list_game
from playlearn.games.slingshot.generator import generate
from playlearn.vision.settings import VisionSettings
from playlearn.vision.sight import Sight


@pytest.mark.parametrize("sees", OBSERVATIONS)
def test_a_games_rules_are_the_same_after_pickling(sees):
    spaces = find_game(lambda: Match(sees, "box")).spaces
    assert pickle.loads(pickle.dumps(spaces)).to_rules() == spaces.to_rules()


def test_a_sweep_beside_a_script_is_not_copied_with_it(tmp_path):
    (tmp_path / "tried").mkdir()
    (tmp_path / "tried/sweep.toml").touch()
    assert _list_game(tmp_path) == ([], [])


@pytest.mark.parametrize(
    "damage",
    [
        {"courses": ()},
        {"courses": [((), 0, 0, 1, 1)]},
        {"courses": [((0, 0, 0), 0, 0, 1, float("nan"))]},
        {"gravity": 0},
        {"near": -1},
        {"targets": (-1,)},
        {"fixed": (10**12,)},
        {"loose": ()},
        {"offers": 0},
        {"features": (7,)},
    ],
    ids=str,
)
def test_aiming_that_compiled_code_could_not_trust_is_refused(damage):
    game, settings = find_game("slingshot"), VisionSettings()
    state = Sight(settings, features=game.features, aiming=game.aiming, offers=4).to_state()
    assert Sight.from_state(settings, state).spec(game.controls)
    state |= damage if damage.keys() <= state.keys() else {"aiming": game.aiming._replace(**damage)}
    with pytest.raises(ValueError, match=r"Expected|do not fit|no table"):
        Sight.from_state(settings, json.loads(json.dumps(state))).spec(game.controls)


def test_checking_a_server_takes_few_shots(command):
    server = GameServer([generate(1), generate(2)], "sb")
    with serving(server) as port:
        status, out, _ = command("check", f"aibirds://127.0.0.1:{port}")
    assert (status, len(server.pulls) <= 25) == (0, True)
    assert "Every game was cut off" not in out
