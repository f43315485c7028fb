"""Encoders, heads, the normaliser and the optimiser, against slow twins and PyTorch's own."""

import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from playlearn.agents.optimiser import Optimiser, OptimiserSettings
from playlearn.core.controls import Controls
from playlearn.core.errors import UserError
from playlearn.core.game import Spec
from playlearn.nets.contract import Reader
from playlearn.nets.encoders import Encoder
from playlearn.nets.heads import Categorical, Gaussian, QNetwork
from playlearn.nets.normaliser import Normaliser
from playlearn.nets.registry import READERS
from playlearn.nets.settings import NetSettings
from playlearn.nets.sparse import SparseLinear

THREE = Controls((3,))


def descend(optimiser_step, network, steps):
    """Regression on inputs that are nearly copies of one another."""
    torch.manual_seed(0)
    inputs = torch.randn(64, 1) + 0.05 * torch.randn(64, 6)
    targets = 20 * (inputs[:, :2] - inputs[:, 2:4])
    for _ in range(steps):
        optimiser_step(loss := (network(inputs) - targets).square().mean())
    return loss.item()


def test_adam_matches_pytorch_and_soap_beats_it_on_correlated_inputs():
    torch.manual_seed(0)
    reference = torch.nn.Linear(6, 2)
    plain, rotated = copy.deepcopy(reference), copy.deepcopy(reference)
    adamw = torch.optim.AdamW(reference.parameters(), 0.2, (0.9, 0.99), 1e-7, weight_decay=0.001)
    descend(lambda loss: (adamw.zero_grad(), loss.backward(), adamw.step()), reference, 150)
    common = {"rate": 0.2, "weight_decay": 0.001}
    adam = Optimiser(plain, OptimiserSettings(optimiser="adam", **common))
    soap = Optimiser(rotated, OptimiserSettings(optimiser="soap", **common))
    adam_loss = descend(lambda loss: adam.step(loss, 0), plain, 150)
    assert torch.allclose(plain.weight, reference.weight, atol=1e-3)
    assert descend(lambda loss: soap.step(loss, 0), rotated, 150) < adam_loss / 3


def test_the_cnn_has_the_layers_asked_for():
    settings = NetSettings(
        hidden=(64,), layer_norm=False, leak=0.01, convolutions=((16, 6, 3), (16, 6, 3), (36, 4, 2))
    )
    network = QNetwork(Spec((3, 84, 84), "uint8", THREE), settings, dueling=False)
    assert sum(parameter.numel() for parameter in network.parameters()) == 41_223
    pooled = Encoder(
        Spec((2, 21, 30), "uint8", THREE), NetSettings(convolutions=((4, 3, 1),), max_pool=True)
    )
    assert pooled.dense[0].in_features == 4 * 10 * 14
    assert pooled(torch.zeros((5, 2, 21, 30), dtype=torch.uint8)).shape == (5, 128)
    with pytest.raises(UserError, match="Layer 2"):
        Encoder(Spec((1, 12, 12), "uint8", THREE), NetSettings())


def test_a_registered_reader_takes_the_place_of_the_convolutions(monkeypatch):
    class Brightest(Reader):
        width = 1

        def forward(self, rows):
            return rows.amax(1, keepdim=True)

    spec, settings = Spec((2, 5, 5), "uint8", THREE), NetSettings(encoder="brightest")
    with pytest.raises(UserError, match=r"Unknown net\.encoder"):
        Encoder(spec, settings)
    monkeypatch.setitem(READERS, "brightest", Brightest)
    encoder, obs = Encoder(spec, settings), torch.full((3, 2, 5, 5), 51, dtype=torch.uint8)
    assert encoder.see(obs).tolist() == [pytest.approx([0.2])] * 3
    assert encoder(obs).shape == (3, 128)


@given(arrays(np.int8, (5, 150), elements=st.integers(-128, 127), fill=st.sampled_from([0, 3])))
def test_the_sparse_layer_equals_a_dense_one_forward_and_back(inputs):
    dense, weights = torch.nn.Linear(150, 4), torch.arange(20.0).reshape(5, 4)
    sparse, inputs = SparseLinear(dense, 0.01), torch.from_numpy(inputs)
    expected, found = dense(0.01 * inputs), sparse(inputs)
    ((expected + found) * weights).sum().backward()
    assert torch.allclose(found, expected, atol=1e-4)
    assert torch.allclose(sparse.weight.grad.T, dense.weight.grad, atol=1e-4)


def test_the_normaliser_pools_batches_and_only_scales_a_picture():
    rows = torch.tensor([[1.0, 7, 255], [3, 7, 0], [8, 7, 51], [4, 7, 0]])[:, None]
    normaliser = Normaliser(Spec((1, 3), "float32", THREE, (1, 1, 1)), NetSettings())
    normaliser.learn(rows[:1])
    normaliser.learn(rows[1:])
    # The first column has a mean of 4 and a variance of 6.5.
    assert normaliser(rows)[2, 0].tolist() == pytest.approx([4 / 6.5**0.5, 0, 0.2])
    assert normaliser(rows + 1000)[0, 0, :2].tolist() == [5, 5]


def test_choices_are_drawn_and_judged_by_the_same_chances():
    head = Categorical(Spec((1, 2), "int8", Controls((2, 3))), NetSettings())
    outputs = torch.tensor([[3.0, 1, 2, 5]]).log()
    drawn, log_chances = head.sample(outputs.numpy().repeat(20_000, 0), np.random.default_rng(0))
    assert np.bincount(drawn[:, 0]) / 20_000 == pytest.approx([0.75, 0.25], abs=0.01)
    assert np.bincount(drawn[:, 1]) / 20_000 == pytest.approx([1 / 8, 2 / 8, 5 / 8], abs=0.01)
    judged, _ = head.judge(outputs.expand(20_000, 4), torch.from_numpy(drawn))
    assert np.allclose(judged, log_chances, atol=1e-5)
    log_chance, entropy = head.judge(outputs, torch.tensor([[1, 2]]))
    assert log_chance.exp().item() == pytest.approx(0.25 * 5 / 8)
    assert entropy.item() == pytest.approx(0.5623 + 0.9003, abs=1e-3)


def test_dials_are_judged_as_pytorch_judges_a_normal_distribution():
    head = Gaussian(Spec((1, 2), "int8", Controls(dials=2)), NetSettings(), spread=0.5)
    outputs, action = torch.arange(12.0).reshape(2, 3, 2) / 7
    normal = torch.distributions.Normal(outputs, 0.5)
    log_chance, entropy = head.judge(outputs, action)
    assert torch.allclose(log_chance, normal.log_prob(action).sum(1))
    drawn, log_chances = head.sample(outputs.numpy(), np.random.default_rng(0))
    assert np.allclose(normal.log_prob(torch.from_numpy(drawn)).sum(1), log_chances, atol=1e-5)
    assert entropy.item() == pytest.approx(normal.entropy()[0].sum().item())
