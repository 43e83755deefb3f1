"""The first run downloads amazon/chronos-2."""

import socket

import numpy as np
import pytest
from pytest import approx
from tests.specialist.support import awkward_series, history_of, learned, panel_of, run

from truecast.core.errors import InputError
from truecast.tables import DECILES, LEVELS

chronos = pytest.importorskip("chronos")


@pytest.fixture(scope="module")
def reference():
    return chronos.Chronos2Pipeline.from_pretrained("amazon/chronos-2")


def test_the_quicker_arithmetic_matches_the_library(reference):
    rng = np.random.default_rng(0)
    rows = [100 + rng.normal(size=n).cumsum() + 3 * np.sin(np.arange(n)) for n in (90, 9, 200, 40)]
    forecast = run("chronos", panel_of(rows), 20)
    expected, _ = reference.predict_quantiles(rows, 20, LEVELS[DECILES].tolist())
    errors = (forecast.quantiles[..., DECILES] - np.concatenate(expected)) / forecast.spread[
        ..., None
    ]
    assert np.abs(errors).max() < 0.05


def test_a_model_on_disk_is_loaded_without_asking_the_hub(reference, monkeypatch):
    from huggingface_hub import close_session

    from truecast.models.specialist.chronos import _load

    close_session()  # an open connection would need no look-up
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_, **__: pytest.fail(host))
    assert _load("amazon/chronos-2").quantiles == reference.quantiles


def test_a_known_covariate_is_used():
    rng = np.random.default_rng(1)
    offer = (rng.random(212) < 0.3).astype(float)
    y = 20 + 10 * offer + rng.normal(0, 0.3, 212)
    panel = panel_of([y[:200]], known={"offer": [offer]}, past={"noise": [rng.normal(size=200)]})
    assert run("chronos", panel, 12).median[0] == approx(y[200:], abs=2)
    assert run("chronos", panel, 12, covariates=False).median[0] != approx(y[200:], abs=2)


def test_awkward_series():
    forecast = run("chronos", panel_of(awkward_series()))
    assert (forecast.quantiles[2] == 7).all()
    assert forecast.median[4] == approx(4e12, abs=2) and 0.5 < forecast.spread[4, 0] < 2


def test_a_folder_serves_as_the_source(reference, tmp_path):
    config = reference.model.config.to_dict() | {"num_layers": 1, "d_model": 32, "d_ff": 32}
    type(reference.model)(type(reference.model.config)(**config)).save_pretrained(tmp_path)
    panel = panel_of([np.arange(30.0)])
    assert run("chronos", panel).median[0] == approx([30, 31, 32], abs=0.5)
    assert run("chronos", panel, source=str(tmp_path)).median[0] != approx([30, 31, 32], abs=0.5)


def test_a_folder_without_a_model_is_refused(tmp_path):
    history = history_of(panel_of([[1, 2, 3]]), 2)
    with pytest.raises(InputError, match="cannot load"):
        learned("chronos", history, source=str(tmp_path)).predict(history)
