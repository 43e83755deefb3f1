"""The distribution macros, over their whole range, against scipy."""

import duckdb
import jinja2
import numpy as np
import pytest
from scipy import stats

from truecast.tables import DBT_PROJECT

MACROS = jinja2.Template((DBT_PROJECT / "macros" / "distributions.sql").read_text()).module


def evaluate(expression, values):
    query = f"select {expression} from unnest(?::double[]) as given (x)"
    return [value for (value,) in duckdb.execute(query, [values]).fetchall()]


@pytest.mark.parametrize("degrees", [1, 4, 30, 199])
def test_chi_squared_tail(degrees):
    values = [0, 0.01, 1, 5, 40, 220, 1499, 1e6]
    found = evaluate(MACROS.chi_squared_tail("x", degrees), values)
    assert found == pytest.approx(stats.chi2.sf(values, degrees), abs=1e-9)


def test_kolmogorov_tail():
    values = [0, 0.19, 0.21, 0.8, 1.36, 3, 500]
    found = evaluate(MACROS.kolmogorov_tail("x"), values)
    assert found == pytest.approx(stats.kstwobign.sf(values), abs=1e-9)


def test_normal_range():
    values = [2, 3, 7, 25, 200]
    found = evaluate(MACROS.normal_range_95("x"), values)
    assert found == pytest.approx(stats.studentized_range.ppf(0.95, values, np.inf), abs=0.004)


@pytest.mark.parametrize("degrees", [2, 3, 4, 11])
def test_student_tails(degrees):
    values = [0, 0.5, 2.8, 40]
    found = evaluate(MACROS.student_tails("x", degrees), values)
    assert found == pytest.approx(2 * stats.t.sf(values, min(degrees, 4)))
