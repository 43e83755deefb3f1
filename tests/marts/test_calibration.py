"""The calibration marts, on forecasts whose faults are known."""

import numpy as np
import pytest
from scipy import stats
from tests.marts.synthetic import Runs, World

from truecast.tables import QUANTILES

BOUNDS = {20: ("q40", "q60"), 80: ("q10", "q90"), 95: ("q025", "q975")}


@pytest.fixture(scope="module")
def published(backtests):
    return backtests.query("model == 'ensemble' and interval_method == 'conformal'")


@pytest.mark.parametrize("level", BOUNDS)
@pytest.mark.parametrize(
    ("table", "cut"),
    [
        ("reliability", "tier"),
        ("reliability_by_step", "step"),
        ("reliability_by_demand_class", "demand_class"),
    ],
)
def test_published_reliability_uses_every_series(built, published, table, cut, level):
    low, high = (published[column] for column in BOUNDS[level])
    expected = (
        published.assign(
            coverage=published.y.between(low, high),
            width=high - low,
            scaled_width=(high - low) / published.scale,
        )
        .groupby(cut)[["coverage", "width", "scaled_width"]]
        .mean()
        .assign(scored=published.groupby(cut).size())
    )
    tiers = "tier != 'all'" if cut == "tier" else "tier = 'all'"
    found = built.sql(f"from {table} where is_published and level = {level} and {tiers}")

    assert found.set_index(cut)[expected.columns].to_numpy() == pytest.approx(expected.to_numpy())


def test_volume_bands_are_thirds(built):
    bands = built.sql(
        "from reliability_by_volume_band where is_published and tier = 'all' and level = 80"
    ).set_index("volume_band")

    assert bands.scored.nunique() == 1
    assert bands.width.low < bands.width.medium < bands.width.high


@pytest.mark.parametrize("tier", ["all", "tier_1", "tier_3"])
def test_verdicts_name_the_fault_for_counts_too(built, tier):
    found = built.sql(f"from calibration where tier = '{tier}' and model != 'auto_arima'")

    assert found.set_index(["model", "interval_method"]).verdict.to_dict() == {
        ("ensemble", "conformal"): "calibrated",
        ("theta", "conformal"): "calibrated",
        ("ensemble", "analytic"): "too narrow",
        ("seasonal_naive", "conformal"): "too wide",
        ("drift", "conformal"): "biased",
    }


def test_true_poisson_quantiles_overcover_but_have_a_flat_pit(built):
    counts = "where is_published and tier = 'tier_1'"

    assert built.sql(f"from reliability {counts} and level = 80").coverage.item() > 0.88
    assert list(built.sql(f"from pit_histogram {counts}").share) == pytest.approx(
        [0.1] * 10, abs=0.025
    )


def test_pit_matches_the_exact_one(built, backtests, world):
    rows = backtests.query("model == 'drift' and tier == 'tier_2'")
    series = np.searchsorted(world.ids, rows.unique_id)
    pit = stats.norm.cdf((rows.y - world.level[series]) / world.sd[series] - 0.8)
    gaps = [abs((pit < level).mean() - level) for level in QUANTILES.values()]
    these = "where model = 'drift' and tier = 'tier_2'"
    found = built.sql(f"from calibration {these}").iloc[0]

    shares = np.histogram(pit, np.linspace(0, 1, 11))[0] / len(pit)
    assert list(built.sql(f"from pit_histogram {these}").share) == pytest.approx(shares)
    assert (found.calibration_error, found.ks_statistic) == pytest.approx(
        (np.mean(gaps), max(gaps))
    )
    assert found.ks_statistic == pytest.approx(stats.kstest(pit, "uniform").statistic, abs=0.02)
    assert found.ks_pvalue < 1e-6


def test_bias_by_cutoff(built, backtests):
    rows = backtests.query("model == 'drift' and tier == 'tier_2'")
    expected = (rows["mean"] - rows.y).groupby(rows.cutoff).sum() / rows.y.abs().groupby(
        rows.cutoff
    ).sum()
    found = built.sql("from bias_by_cutoff where model = 'drift' and tier = 'tier_2'")

    assert list(found.bias) == pytest.approx(list(expected))
    assert list(found.share_under_median) == pytest.approx([stats.norm.cdf(0.8)] * 3, abs=0.06)


def test_true_confidence_is_shown_to_be_calibrated(built, published):
    rows = published.dropna(subset="confidence")
    landed = (rows.y - rows.q50).abs() <= 0.2 * rows.q50.abs()
    found = built.sql("from confidence_reliability where tier = 'all'")

    assert set(found.model) == {"ensemble"}
    assert list(found.observed) == pytest.approx(
        list(landed.groupby(np.minimum(rows.confidence * 10 // 1, 9)).mean())
    )
    assert np.average((found.predicted - found.observed).abs(), weights=found.scored) < 0.03


@pytest.fixture(scope="module", params=["common_swing", "series_swing"])
def replicates(request, tmp_path_factory):
    """A hundred tiers, each an independent trial of forecasts that are right on average."""
    world = World(size=6000, sampled=9, tiers=100, **{request.param: 0.6})
    runs = Runs(tmp_path_factory.mktemp("replicates"))
    runs.publish(world.results(), only=["forecasts"])
    return runs.build(world.results(31), selection=["reliability", "drift"])


@pytest.mark.slow
def test_coverage_intervals_hold_when_rows_move_together(replicates):
    found = replicates.sql(
        "from reliability where is_published and level = 80 and tier not in ('all', 'tier_1')"
    )
    independent = 1.96 * np.sqrt(0.8 * 0.2 / found.scored)

    assert ((found.coverage - 0.8).abs() < independent).mean() < 0.85
    assert ((found.coverage_low < 0.8) & (found.coverage_high > 0.8)).mean() > 0.88
    assert (found.coverage_high - found.coverage_low).median() < 0.2


@pytest.mark.slow
def test_ordinary_swings_are_rarely_called_drift(replicates):
    drift = replicates.sql("from drift")

    assert len(drift) == 3 * 101
    assert drift.is_drifting.mean() < 0.025
