import pickle
import subprocess
import sys

import pytest

from playlearn.adapters.scripts.source import load_source
from playlearn.core.errors import UserError


def test_spelling_encoding_and_line_ends_do_not_matter(tmp_path):
    (tmp_path / "main.py").touch()
    text = 'script = " main.py "\r\nscore = " score"\r\nkeys = ["Left", " K_RIGHT ", "a+Tap Enter"]'
    (tmp_path / "game.toml").write_bytes(text.encode("utf-8-sig"))
    assert load_source(tmp_path).actions == ("nothing", "left", "right", "a + tap return")


def test_script_folder_and_file_give_one_source(write_game):
    path = write_game(crop=[0, 0, 10, 10], death_penalty=0)
    source = load_source(path)
    assert source == load_source(path.parent) == load_source(path.with_name("main.py"))
    assert pickle.loads(pickle.dumps(source)) == source
    assert source.rules == {"keys": ["left"], "frame_skip": 1, "crop": [0, 0, 10, 10]}
    assert source.preset["reward.death_penalty"] == 0.0


def test_loading_imports_nothing_heavy(write_game):
    code = (
        "import sys, pathlib; from playlearn.adapters.scripts.source import load_source;"
        "load_source(pathlib.Path(sys.argv[1]));"
        "assert not {'pygame', 'numba', 'torch'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code, write_game()], check=True)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"frameskip": 2}, "Did you mean 'frame_skip'"),
        ({"keys": ["lefft"]}, "Did you mean 'left'"),
        ({"keys": "left"}, "Write it like keys ="),
        ({"keys": []}, "`keys` is missing or empty"),
        ({"script": "mian.py"}, "Did you mean 'main.py'"),
        ({"module": "other"}, "Give one of"),
        ({"score": "score +"}, "not a Python expression"),
        ({"start": ["wait soon"]}, "wait FRAMES"),
        ({"frame_skip": 0}, "must be 1 or more"),
        ({"crop": [0, 0, 5]}, "left, top, width, height"),
    ],
)
def test_mistakes_are_explained(write_game, fields, message):
    with pytest.raises(UserError, match=message):
        load_source(write_game(**fields))


def test_a_script_without_a_toml_points_to_inspect(tmp_path):
    (tmp_path / "main.py").touch()
    with pytest.raises(UserError, match="playlearn inspect"):
        load_source(tmp_path / "main.py")
