"""The benchmarks' cases and scores agree with the reference definitions beside the sample data."""

from importlib import import_module

import numpy as np
import pytest

from benchmarks import sweep_flows, sweep_systems
from benchmarks.sweep_flow_cases import FLOWS


@pytest.fixture
def reference(data, monkeypatch):
    monkeypatch.syspath_prepend(data.parent / "scores")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    return import_module


@pytest.mark.parametrize("name", ["wake-modes", "wake-coarse", "wake-from-rest", "two-tones", "torus"])
def test_flows(reference, name):
    flows = reference("flows")
    ours, theirs = FLOWS[name](), flows.CASES[name]()
    for field in ("values", "runs", "tests", "truths", "dt", "window"):
        np.testing.assert_allclose(getattr(ours, field), getattr(theirs, field), atol=1e-9)
    states = sweep_flows.rescaled_nearest(ours, ours.tests[0])
    np.testing.assert_allclose(states, flows.baseline(theirs, ours.tests[0]), atol=1e-9)
    scores = dict(
        zip(sweep_flows.SCORES, sweep_flows.scores(states, ours.truths[0], ours.window), strict=True)
    )
    assert scores == pytest.approx(flows.score(states, ours.truths[0], ours.window))


@pytest.mark.parametrize("name", ["lorenz", "lorenz-wide", "rossler", "van-der-pol"])
def test_systems(reference, name):
    trajectories = reference("trajectories")
    ours, theirs = sweep_systems.CASES[name], trajectories.CASES[name]
    assert (ours.values.tolist(), ours.tests, ours.k) == (theirs.values.tolist(), theirs.tests, theirs.k)
    runs, beta = ours.runs(ours.values, 7000, 0), ours.tests[0]
    states = sweep_systems.rescaled_nearest(ours.values, runs, beta)
    np.testing.assert_allclose(states, trajectories.nearest_rescaled(ours.values, runs, beta), atol=1e-9)
    scores = dict(
        zip(sweep_systems.SCORES, sweep_systems.Judge(ours, beta, runs[2]).scores(states), strict=True)
    )
    assert scores == pytest.approx(trajectories.Judge(theirs, beta, runs[2]).score(states))
