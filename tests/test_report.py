"""The page about a run, comparisons, and what a notebook shows."""

import base64
import io
import json
import shlex
import shutil
from dataclasses import replace

import lxml.html
import numpy as np
import pytest
from PIL import Image
from toy_games import ToySource

import playlearn
from playlearn.adapters.crashes import Crash
from playlearn.adapters.registry import SCHEMES, find_game
from playlearn.core.settings import change
from playlearn.core.wishes import gather_wishes
from playlearn.runs.folder import RunFolder
from playlearn.runs.history import History
from playlearn.runs.planning import plan
from playlearn.runs.records import CrashLog, read_result, write_result
from playlearn.runs.scores import Scores
from playlearn.runs.statistics import bootstrap_interval, interquartile_mean
from playlearn.show.report.charts import Trace, chart
from playlearn.show.report.repeat import repeat_command

BRIEF = {"workers": 0, "eval": {"periodic": False, "episodes": 1, "final_episodes": 2}}
PIXELS = {"obs": "pixels", "vision.size": [24, 24], "ppo.steps": 128}
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(SCHEMES, "toy", ToySource)
        out = tmp_path_factory.mktemp("report") / MARKUP
        changes = BRIEF | {"eval.final_episodes": 10, "dqn.discount": 0.8}
        return playlearn.train(f"toy:{MARKUP}", steps=6000, set=changes, out=out, quiet=True)


@pytest.fixture
def folder(trained, tmp_path):
    return RunFolder(shutil.copytree(trained.path, tmp_path / "run"))


def read(path):
    return lxml.html.parse(path).getroot()


def titles(page):
    return set(page.xpath("//h2/text() | //h3/text()"))


def test_a_run_ends_with_a_whole_page_that_needs_nothing_else(trained):
    page = read(trained.path / "report.html")
    assert page.findtext(".//h1") == "It learnt to play."
    assert titles(page) >= {
        *("Score against steps", "Score against time", "Episode length", "Loss", "Epsilon"),
        *("Value honesty", "Value of the start state", "The screen", "What the agent sees"),
        *("First-layer weights", "Where the time went", "Crashes found", "Repeat this run"),
    }
    assert "Diagnosis" not in titles(page)
    assert {"Random play", "Doing nothing"} <= set(page.xpath("//*[@class='key']/text()"))
    links = [link for _, _, link, _ in page.iterlinks()]
    assert all(link.startswith("data:image/") for link in links)
    assert Image.open(io.BytesIO(base64.b64decode(links[0].partition(",")[2]))).n_frames > 1


def test_markup_in_names_and_crashes_stays_text(trained, folder):
    CrashLog(folder).add(Crash(0, ["left"], f'File "a.py", line 7\nValueError: {MARKUP}'))
    pages = [read(playlearn.report(folder.path)), read(playlearn.report(folder.path, trained))]
    assert "--crash 1" in pages[0].text_content()
    for page in *pages, lxml.html.fromstring(trained._repr_html_()):
        assert not page.xpath("//*[@onerror]")
    assert all(MARKUP in page.text_content() for page in pages)


@pytest.mark.parametrize(
    ("game", "changes", "expected"),
    [
        ("toy:catch", PIXELS | {"algo": "ppo"}, {"First-layer filters", "Entropy"}),
        (
            "toy:catch",
            PIXELS | {"algo": "reinforce", "net.sparse": True, "net.convolutions": []},
            {"First-layer weights"},
        ),
        ("toy:catch", {"net.encoder": "attention"}, {"Attention per category"}),
        ("gym:Pendulum-v1", {"algo": "ddpg"}, {"First-layer weights"}),
        ("gym:Pendulum-v1", {"algo": "td3", "report": False}, {"First-layer weights"}),
        ("slingshot", {"steps": 16, "copies": 2, "aim.offers": 4}, {"The screen"}),
    ],
)
def test_every_algorithm_and_encoder(toys, tmp_path, game, changes, expected):
    changes = {"steps": 320} | BRIEF | changes
    run = playlearn.train(game, set=changes, out=tmp_path / "run", quiet=True)
    assert (run.path / "report.html").exists() == changes.get("report", True)
    assert titles(read(playlearn.report(run))) >= expected | {"What the agent sees"}


def test_a_run_in_progress_with_a_half_written_line(folder):
    whole = History(folder).training("score").values
    with folder.metrics.open("ab") as log:
        log.write(b'{"env_steps": 6001, "seconds": 9, "kind": "training", "score": NaN}\n{"env_st')
    assert History(folder).training("score").values.tolist() == whole.tolist()
    # The page must hold up at each stage of a run, from the last back to the first.
    stages = [folder.result], [folder.clip, folder.still, folder.baselines, folder.skills]
    for files in *stages, [folder.policy, folder.latest, folder.samples, folder.metrics]:
        for file in files:
            file.unlink()
        assert read(playlearn.report(folder.path)).findtext(".//h1") == "This run has not finished."


def test_a_learners_run(tmp_path):
    playlearn.Learner(actions=2).save(tmp_path / "run")
    assert "Learner" in read(playlearn.report(tmp_path / "run")).findtext(".//h1")


def test_a_long_log_gives_no_larger_a_page(folder):
    lines = [
        {"env_steps": step, "seconds": step, "kind": "training", "score": step % 7}
        for step in range(1, 3001)
    ]
    sizes = []
    for every in 10, 1:
        folder.metrics.write_text("\n".join(map(json.dumps, lines[::every])))
        sizes.append(playlearn.report(folder.path).stat().st_size)
    assert sizes[1] < 1.05 * sizes[0]


def test_a_folder_of_runs_is_compared_with_seeds_grouped(trained, tmp_path):
    config = RunFolder(trained.path).read_config()
    for discount, scores in (0.5, [1, 2, 3, 100]), (0.9, [200, 201, 202]):
        for seed, score in enumerate(scores):
            path = shutil.copytree(trained.path, tmp_path / f"{discount}/{seed}")
            changes = {"seed": seed, "dqn.discount": discount}
            RunFolder(path).write_config(change(config, changes))
            write_result(replace(trained, path=path, scores=Scores(score, [score], [1], 0)))
    (failed := tmp_path / "failed").mkdir()
    (failed / "failure.txt").write_text(f"Traceback\nValueError: {MARKUP}")

    assert playlearn.report(tmp_path) == tmp_path / "report.html"
    page = read(tmp_path / "report.html")
    assert page.findtext(".//h1") == "dqn.discount=0.9 is best."
    rows = [[cell.text_content().strip() for cell in row] for row in page.find(".//table")[1:]]
    assert [row[:5] for row in rows] == [
        ["dqn.discount=0.9", "201", "200 to 202", "", "3"],
        ["dqn.discount=0.5", "2.5", "1 to 100", "", "4"],
    ]
    for each in page, read(playlearn.report(failed)):
        assert f"ValueError: {MARKUP}" in each.text_content()


def test_the_interquartile_mean_and_its_interval():
    assert interquartile_mean([100, 1, 2, 3, 4, 5, 6, -100]) == 3.5
    assert bootstrap_interval([4]) == (4, 4)
    values = np.random.default_rng(0).normal(size=400)
    # Its standard error on normal values is 1.09 times the mean's.
    assert np.diff(bootstrap_interval(values)) == pytest.approx(2 * 1.96 * 1.09 / 20, rel=0.2)


@pytest.mark.parametrize("values", [[0, 0], [-21, -21], [1e-9, 3e-9], [-5, 1e30], [7]])
def test_charts_keep_any_values_inside(values):
    drawn = chart("", "", [Trace(np.arange(len(values)), np.array(values, float))])
    places = [float(word) for word in drawn.paths[0][1].strip("M").removesuffix("h0").split()]
    assert all(0 <= place <= 100 for place in places + [tick.place for tick in drawn.y_ticks])
    assert len({tick.text for tick in drawn.y_ticks}) == len(drawn.y_ticks) >= 2


@pytest.mark.parametrize(
    ("game", "changes"),
    [
        ("platformer", ["game.difficulty=hard", "seconds=5", "seed=3", "net.hidden=[8]"]),
        ("platformer", ["algo=dqn", "reward.scale=spread", "dqn.clip_gradient=2"]),
        ("gym:Pendulum-v1", ["target=-200", "game.g=5.0", "net.layer_norm=false"]),
    ],
)
def test_the_command_repeats_the_run(game, changes):
    def config_of(game, changes):
        wishes, options = gather_wishes([*changes, "workers=0"])
        return plan(find_game(game, options), wishes).config

    config = config_of(game, changes)
    _, _, name, *words = shlex.split(repeat_command(config, pictured=False))
    pairs = zip(words[::2], words[1::2], strict=True)
    again = [value if flag == "--set" else f"{flag[2:]}={value}" for flag, value in pairs]
    assert config_of(name, again) == config


def test_bad_input(command, folder, tmp_path):
    (tmp_path / "empty").mkdir()
    for arguments in ["empty"], ["absent"], ["run", "--out", "no/page.html"], ["run", "--out", "."]:
        status, _, errors = command("report", *arguments)
        assert (status, errors.count("\n")) == (2, 1)
    assert command("report", "run", "--out", "page.html")[:2] == (0, "Wrote page.html\n")


def test_a_page_that_cannot_be_written_does_not_lose_the_result(folder, capsys):
    assert playlearn.resume(folder.path, quiet=True).scores == read_result(folder).scores
    assert not capsys.readouterr().err
    folder.report.unlink()
    folder.report.mkdir()
    assert playlearn.resume(folder.path).scores == read_result(folder).scores
    assert "The report was not written" in capsys.readouterr().err


def test_a_notebook_shows_the_curve_and_the_clip(trained):
    shown = lxml.html.fromstring(trained._repr_html_())
    assert isinstance(trained, playlearn.Run)
    assert shown.xpath("//svg//path")
    assert shown.find(".//img").get("src").startswith("data:image/webp")
