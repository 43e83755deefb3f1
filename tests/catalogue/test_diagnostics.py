from collections import defaultdict

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.diagnostic import acorr_breusch_godfrey, acorr_ljungbox
from tests.catalogue.support import MONTHLY, arma, history_of, noise, predict

from truecast.core.columns import to_table
from truecast.engine.details import detail_columns
from truecast.warehouse import dbt
from truecast.warehouse.load import Sources, load


def details(name, history, is_diagnosed=True, **options):
    """The values that the two tables would get, by name."""
    forecast = predict(name, history, **options)
    tables = detail_columns(name, history, forecast, is_diagnosed)
    named = {columns["name"]: columns["value"] for _, columns in tables if len(columns["value"])}
    return defaultdict(list, named)


@pytest.mark.parametrize(("name", "parameters"), [("sarima", 2), ("ets", 0)])
def test_residual_tests_match_statsmodels_and_scipy(name, parameters):
    found = details(name, history_of([np.cumsum(arma(200, [0.5]))], MONTHLY))
    residuals = found["residual"]
    expected = acorr_ljungbox(residuals, [24], model_df=parameters).iloc[0]
    assert found["ljung_box_df"] == 24 - parameters
    assert found["ljung_box"] == pytest.approx(expected.lb_stat)
    assert found["ljung_box_pvalue"] == pytest.approx(expected.lb_pvalue)
    acf = np.concatenate([found[f"acf:{lag}"] for lag in range(1, 25)])
    assert acf == pytest.approx(sm.tsa.acf(residuals, nlags=24)[1:])
    assert found["skew"] == pytest.approx(stats.skew(residuals))
    assert found["excess_kurtosis"] == pytest.approx(stats.kurtosis(residuals))
    assert not {"durbin_watson", "breusch_godfrey", "leverage"} & set(found)


def test_ljung_box_rejects_a_right_model_one_time_in_twenty_and_a_wrong_one_always():
    history = history_of([arma(150, [0.5, 0.3], seed=seed) for seed in range(300)], horizon=1)
    right = details("ar", history, lags=2, differences=0)["ljung_box_pvalue"]
    wrong = details("moving_average", history, window=50)["ljung_box_pvalue"]
    assert np.mean(right < 0.05) == pytest.approx(0.05, abs=0.025)
    assert np.mean(wrong < 0.05) == 1


@pytest.mark.filterwarnings("ignore:acorr_breusch_godfrey currently returns")
def test_regression_diagnostics_match_statsmodels():
    x = noise(86, 1)
    y = 2 * x[:80] + arma(80, [0.4])
    y[30] += 8
    history = history_of([noise(30), y], known={"x": [np.ones(36), x]})
    found = details("regression", history, trend="linear")
    reference = sm.OLS(y, np.column_stack([np.ones(80), np.arange(80), x[:80]])).fit()
    influence = reference.get_influence()
    assert found["coef:x"] == pytest.approx(reference.params[2])
    assert found["std_error:x"] == pytest.approx(reference.bse[2])
    assert found["durbin_watson"][1] == pytest.approx(sm.stats.durbin_watson(reference.resid))
    test = found["breusch_godfrey"][1], found["breusch_godfrey_pvalue"][1]
    assert test == pytest.approx(acorr_breusch_godfrey(reference, 4)[:2])
    assert found["leverage"][30:] == pytest.approx(influence.hat_matrix_diag)
    assert found["studentized_residual"][30:] == pytest.approx(influence.resid_studentized_external)
    assert not any(name.startswith("regressor") for name in found)


def test_lags_of_the_series_rule_out_durbin_watson_but_not_breusch_godfrey():
    found = details("ar", history_of([arma(200, [0.5], [0.8])]), lags=1)
    assert "durbin_watson" not in found
    assert found["breusch_godfrey_pvalue"] < 0.001


def test_filled_values_and_tiny_series_are_not_tested():
    y = noise(50)
    y[10:20] = np.nan
    found = details("naive", history_of([y, noise(4), np.ones(30)]))
    assert found["residuals"].tolist() == [39, 3, 29]
    assert len(found["ljung_box_pvalue"]) == len(found["skew"]) == 1


def test_nothing_is_tested_unless_asked():
    found = details("regression", history_of([noise(50)]), is_diagnosed=False)
    assert "coef:intercept" in found
    assert not {"ljung_box", "residual", "leverage"} & set(found)


@pytest.mark.parametrize("level", [0, 100])  # an additive season, and a multiplicative one
def test_auto_theta_s_residuals_hold_neither_its_season_nor_its_start(level):
    y = level + 10 * np.sin(2 * np.pi * np.arange(125) / 12) + noise(125)
    found = details("auto_theta", history_of([y], MONTHLY))
    assert found["residual_sd"] == pytest.approx(1, abs=0.25)


def test_the_tests_reach_sql(tmp_path):
    history = history_of([arma(120, [0.7]), noise(120, 1)])
    tables = [
        to_table(table, columns, history.panel.calendar)
        for name in ("regression", "ar")
        for table, columns in detail_columns(name, history, predict(name, history), name != "ar")
        if table == "estimates"
    ]
    (tmp_path / "estimates").mkdir()
    pq.write_table(pa.concat_tables(tables), tmp_path / "estimates" / "part.parquet")
    load(database := tmp_path / "truecast.duckdb", Sources.of(tmp_path, tmp_path / "record"))
    assert all(node.ok for node in dbt.build(database))
    with duckdb.connect(database, read_only=True) as connection:
        query = "select model, ljung_box_df, is_autocorrelated, durbin_watson < 1 from diagnostics"
        rows = connection.sql(query).fetchall()
    assert rows == [("regression", 10, True, True), ("regression", 10, False, False)]
