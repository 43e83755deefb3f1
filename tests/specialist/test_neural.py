import numpy as np
import pytest
from pytest import approx
from tests.specialist.support import (
    YEARLY,
    awkward_series,
    coverage,
    estimates,
    history_of,
    learned,
    panel_of,
    run,
)

from truecast.core.errors import InputError
from truecast.models import registry
from truecast.models.catalogue import NEURAL

pytest.importorskip("neuralforecast")

H = 4


def seasonal(count=40, n=60):
    """Series of any level and phase, and what they would be without their noise."""
    rng = np.random.default_rng(0)
    angles = 2 * np.pi * (np.arange(n + H) + rng.integers(12, size=(count, 1))) / 12
    truth = rng.uniform(-50, 0, (count, 1)) + 5 * np.sin(angles)
    return truth + rng.normal(0, 0.5, truth.shape), truth


@pytest.mark.parametrize("name", NEURAL)
def test_a_season_is_learned_and_carries_over_to_unseen_series(name, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    y, truth = seasonal()
    history = history_of(panel_of(y[:, :-H]), H)
    model = learned(name, history.take(np.arange(25)), max_steps=150)
    forecast = model.predict(history.take(np.arange(25, 40)))
    assert np.abs(forecast.median - truth[25:, -H:]).mean() < 0.6
    assert 0.6 < coverage(forecast, y[25:, -H:]) < 0.99
    alone = model.predict(history.take(np.array([30])))
    assert alone.quantiles[0] == approx(forecast.quantiles[5], abs=1e-3)
    assert not list(tmp_path.iterdir()) and tuple(capfd.readouterr()) == ("", "")


@pytest.mark.parametrize("name", NEURAL)
def test_awkward_series_with_covariates_repeat_exactly(name):
    rows = awkward_series()
    panel = panel_of(
        rows,
        known={"y": [np.arange(len(row) + 1) % 3 for row in rows]},
        past={"available_mask": [np.arange(len(row)) % 2 for row in rows]},
        static={"kind": np.array(list("aabbccd"), object), "size": np.arange(7.0)},
    )
    first, second = (run(name, panel, 1, max_steps=3) for _ in range(2))
    assert (first.quantiles == second.quantiles).all()
    assert (first.quantiles[2] == 7).all() and (first.quantiles[3] == 0).all()
    assert first.median[4] == approx(4e12, abs=10)


def test_tft_finds_the_covariates_that_matter():
    rng = np.random.default_rng(1)
    offer, idle, lead, noise = rng.normal(size=(4, 30, 81))
    sign = np.resize([1.0, -1.0], (30, 1))
    y = 2 * sign * offer + 2 * np.roll(lead, 1, axis=1) + 0.2 * noise
    panel = panel_of(
        y[:, :-1],
        YEARLY,
        known={"offer": offer, "idle": idle},
        past={"lead": lead[:, :-1]},
        static={"kind": np.where(sign[:, 0] > 0, "up", "down").astype(object)},
    )
    forecast = run("tft", panel, 1, max_steps=300)
    # Without any one of the three, the error would be about 1.6.
    assert np.abs(forecast.median - y[:, -1:]).mean() < 1
    shares = {name: values.mean() for name, values in forecast.estimates.items()}
    assert shares["importance:future:offer"] > shares["importance:future:idle"]
    assert shares["importance:history:lead"] > shares["importance:history:idle"]
    assert shares["importance:static:kind"] == approx(1)


def test_deepar_widens_as_a_random_walk_does():
    walks = np.random.default_rng(2).normal(size=(30, 100)).cumsum(axis=1) - 100
    forecast = run("deepar", panel_of(walks, YEARLY), 9, max_steps=100)
    assert forecast.spread.mean(axis=0)[[0, 8]] == approx([1, 3], rel=0.35)


def test_interpretable_nbeats_splits_its_forecast_in_two():
    forecast = run("nbeats_interpretable", panel_of(seasonal(5)[0]), H, max_steps=3)
    shares = estimates(forecast)
    assert shares.keys() == {"share:trend", "share:seasonality"}
    assert min(shares.values()) > 0 and sum(shares.values()) == approx(1)


def test_an_endless_horizon_is_refused():
    with pytest.raises(InputError, match="720 at most"):
        run("tft", panel_of([[1, 2, 3]]), 5000)


def test_a_mistyped_option_is_refused():
    with pytest.raises(InputError, match="no option 'steps'"):
        registry.create("tft", {"steps": 5})
