"""Ten monthly deliveries of a real panel. In the sixth, demand falls and stays down."""

import pandas as pd
import pytest
from tests.pipeline.support import checks_of, deliver, query, run, tourism

pytestmark = pytest.mark.slow

FIRST = 111  # months in the first delivery
SHOCKED, LAST = 6, 10
SHOCK = pd.Timestamp("2015-01-01") + pd.DateOffset(months=FIRST + SHOCKED - 2)


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    """The warehouse after the last delivery, and what each run printed."""
    folder, panel = tmp_path_factory.mktemp("replay"), tourism(series=60, months=FIRST + LAST - 1)
    panel = panel.assign(y=panel.y.where(panel.ds < SHOCK, panel.y * 0.5))
    outcomes = [
        run(
            deliver(folder / "sales.csv", FIRST + month, panel),
            folder / "warehouse",
            "--origins",
            6,
        )
        for month in range(LAST)
    ]
    assert [outcome.status for outcome in outcomes] == [0] * LAST
    return folder / "warehouse", outcomes


def test_drift_is_raised_when_the_shock_arrives_and_not_before(replay):
    warehouse, outcomes = replay
    runs = query(warehouse, "from runs order by started_at").run_id.tolist()
    alerts = query(warehouse, "from alerts where name = 'drift'")
    alerted = sorted(runs.index(run_id) + 1 for run_id in alerts.run_id)
    assert alerted[0] == SHOCKED
    assert LAST not in alerted  # the forecasts have adapted
    assert "beyond chance" in outcomes[SHOCKED - 1].out
    no_drift = [checks_of(warehouse, run_id).get("no_drift") for run_id in runs]
    assert no_drift == [None, *(number not in alerted for number in range(2, LAST + 1))]


def test_live_scores_hold_their_promise_until_the_shock(replay):
    by_date = query(replay[0], "from live_accuracy_by_date where tier = 'all'").set_index("ds")
    calm, shocked = by_date[by_date.index < SHOCK], by_date.loc[SHOCK]
    assert len(by_date) == LAST - 1
    assert calm.coverage_80.mean() == pytest.approx(calm.promised_coverage_80.mean(), abs=0.1)
    assert calm.bias.abs().max() < 0.15
    assert shocked.coverage_80 < 0.25
    assert shocked.bias > 0.7
    assert shocked.mase > 3 * shocked.promised_mase


def test_the_forecasts_are_revised_down_after_it(replay):
    revisions = query(
        replay[0],
        "select net_revision from revisions join runs using (run_id) "
        "where tier = 'all' order by started_at",
    ).net_revision.set_axis(range(2, LAST + 1))
    assert revisions.loc[: SHOCKED - 1].abs().max() < 0.05
    assert revisions.loc[SHOCKED:].sum() < -0.3


def test_every_forecast_is_kept_and_little_else(replay):
    warehouse = replay[0]
    kept = pd.read_parquet(warehouse / "record" / "published")
    assert kept.groupby("run_id").size().tolist() == [60 * 3] * LAST
    assert query(warehouse, "from runs").fingerprint.nunique() == LAST
    assert [len(list(warehouse.glob(f"{name}/*"))) for name in ("builds", "store")] == [1, 1]
