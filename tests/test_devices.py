"""Training on a GPU: always on a mock that enforces CUDA's rules, and on a real one if any."""

import contextlib

import numpy as np
import pytest
import torch
from mock_gpu import mock_gpu
from probes import DIAL, ENCODERS, PROBES, SEVERAL, TWO, Probe

import playlearn
from playlearn.core.settings import change, flatten
from playlearn.nets.settings import NetSettings
from playlearn.nets.sparse import SparseLinear
from playlearn.runs.config import Settings
from playlearn.runs.folder import RunFolder
from playlearn.runs.planning import settle
from playlearn.runs.trainer import Trainer
from playlearn.vision.sight import Sight

RULE = PROBES["reward by both"][0]
QUICK = {"report": False, "eval.periodic": False, "eval.final_episodes": 1, "net.hidden": [16]}
PLAYERS = [
    ("dqn", TWO, {"double": True, "priority": 0.5, "clip_gradient": 1}),
    ("ppo", SEVERAL, {"optimiser": "soap", "critic": "shared"}),
    ("reinforce", DIAL, {}),
    ("ddpg", DIAL, {"shared_encoder": True}),
    ("td3", DIAL, {"smoothing": 0.1}),
]
CASES = [
    pytest.param(algo, controls, changes, encoder, id=f"{algo}-{encoder}")
    for algo, controls, changes in PLAYERS
    for encoder in ENCODERS
    if encoder != "sparse" or algo not in ("ddpg", "td3")
]
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU.")


@pytest.fixture(params=["mock", pytest.param("real", marks=needs_gpu)])
def gpu(request):
    return mock_gpu if request.param == "mock" else contextlib.nullcontext


@pytest.fixture
def no_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


def test_the_mock_enforces_cudas_rules():
    with mock_gpu():
        there = torch.ones(2).to("cuda") * torch.tensor(2)
        assert (there[:1].is_cuda, there.cpu().is_cuda) == (True, False)
        with pytest.raises(AssertionError, match="both devices"):
            there + torch.ones(2)
        with pytest.raises(AssertionError, match="NumPy"):
            there.numpy()


@pytest.mark.parametrize(("algo", "controls", "changes", "encoder"), CASES)
def test_a_mock_gpu_learns_what_the_cpu_does(algo, controls, changes, encoder):
    def learn(device):
        probe = Probe(algo, encoder, controls, device=device, **changes).learn(RULE, steps=9)
        assert probe.agent.updates
        return flatten(probe.agent.state_dict()) | {"values": probe.values()}

    with mock_gpu() as gpu:
        found = learn("cuda")
    assert gpu.operations
    # The sparse layer adds in another order on a GPU, and learning magnifies the rounding.
    if encoder != "sparse":
        for name, value in learn("cpu").items():
            assert np.array_equal(found[name], value), name


def test_the_sparse_layer_gives_the_same_on_a_gpu(gpu):
    layer, rows = SparseLinear(torch.nn.Linear(3, 4), 0.01), torch.tensor([[0, -90, 7]]).char()
    expected = layer(rows)
    with gpu():
        assert torch.allclose(layer.to("cuda")(rows.to("cuda")).cpu(), expected, atol=1e-5)


@needs_gpu
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
@pytest.mark.parametrize(("algo", "controls", "changes", "encoder"), CASES)
def test_a_real_gpu_learns_a_probe(algo, controls, changes, encoder, precision):
    probe = Probe(algo, encoder, controls, precision, device="cuda", **changes).learn(RULE)
    assert probe.choices() == pytest.approx([0, 1], abs=0.2)


def test_dropout_on_a_gpu_is_drawn_from_the_agents_generator():
    with mock_gpu():
        Probe("dqn", net=NetSettings(hidden=(8,), dropout=0.5), device="cuda").learn(RULE, steps=6)
        assert torch.cuda.manual_seed.call_count == torch.cuda.set_rng_state.call_count > 0


def test_an_aiming_agent_trains_on_a_gpu(gpu, tmp_path):
    changes = QUICK | {"aim": {"offers": 4, "offers_in_play": 4, "warmup": 100, "batch": 8}}
    with gpu():
        playlearn.train("slingshot", steps=200, device="cuda", out=tmp_path, set=changes)
    assert playlearn.load(tmp_path).policy.config.device == "cuda"


@pytest.mark.parametrize("resumed_on_gpu", [False, True])
def test_a_gpus_run_resumes_and_plays_anywhere(gpu, resumed_on_gpu, tmp_path, monkeypatch, no_gpu):
    save = Trainer.save

    def stop_halfway(trainer, *args):
        save(trainer, *args)
        if trainer.env_steps > 100:
            raise KeyboardInterrupt

    changes = QUICK | {"checkpoint_seconds": 1e-3, "ppo.steps": 64}
    with monkeypatch.context() as patch:
        patch.setattr(torch.cuda, "is_available", lambda: True)
        patch.setattr(Trainer, "save", stop_halfway)
        with gpu(), pytest.raises(KeyboardInterrupt):
            playlearn.train("gym:CartPole-v1", steps=256, device="cuda", out=tmp_path, set=changes)
    before = playlearn.load(tmp_path).policy.strategy.network.head.weight
    monkeypatch.setattr(torch.cuda, "is_available", lambda: resumed_on_gpu)
    with gpu() if resumed_on_gpu else contextlib.nullcontext():
        assert playlearn.resume(tmp_path).env_steps >= 256
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    after = playlearn.load(tmp_path).policy.strategy.network.head.weight
    assert not torch.equal(before, after)
    assert playlearn.evaluate(tmp_path, episodes=1).mean > 0
    assert RunFolder(tmp_path).read_config().device == "cuda"


@pytest.mark.parametrize(
    ("has_gpu", "wishes", "chosen"),
    [
        (True, {}, "cuda"),
        (False, {}, "cpu"),
        (True, {"device": "cpu"}, "cpu"),
        (True, {"vision.size": [42, 42]}, "cpu"),
        (True, {"net.convolutions": []}, "cpu"),
        (True, {"net.convolutions": [], "device": "cuda"}, "cuda"),
    ],
)
def test_auto_uses_a_gpu_only_for_large_convolutions(monkeypatch, has_gpu, wishes, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_gpu)
    settings = change(Settings(), wishes)
    assert settle(settings, Sight(settings.vision, (210, 160, 3))).device == chosen


def test_cuda_without_a_gpu_is_refused_before_anything_is_made(command, tmp_path, no_gpu):
    status, _, errors = command("train", "gym:CartPole-v1", "--device", "cuda")
    assert (status, "Use --device cpu" in errors) == (2, True)
    assert not list(tmp_path.iterdir())
