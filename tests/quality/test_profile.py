"""The profile does not depend on how series are grouped, or on their units."""

import numpy as np
import pandas as pd
from tests.quality.panels import panel_of, sales

from truecast.core.settings import QualitySettings
from truecast.quality.profiling import blocks
from truecast.quality.profiling.profile import Profile

SCORES = ["gap_share", "stuck_run", "outlier_ratio", "shift_factor"]


def profile_of(rows):
    return Profile(panel_of(rows), None, QualitySettings(), None).series


def ragged_rows():
    rng = np.random.default_rng(3)
    rows = [row[: rng.integers(1, 90)] for row in sales(60, 90)]
    for row in rows:
        row[1:-1][rng.random(len(row[1:-1])) < 0.1] = np.nan
    for row in rows[::3]:
        row[-7:] = row[-1] * 5
    return rows


def test_a_series_scores_the_same_alone_as_in_any_block(monkeypatch):
    rows = ragged_rows()
    together = profile_of(rows)[SCORES]
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 1)
    pd.testing.assert_frame_equal(profile_of(rows)[SCORES], together)
    assert (together.max() > [0.1, 5, 2, 3]).all()


def test_scores_are_free_of_units():
    rows = ragged_rows()
    scaled = [row * 1e-9 for row in rows]
    pd.testing.assert_frame_equal(profile_of(scaled)[SCORES], profile_of(rows)[SCORES])


def test_plain_facts_agree_with_pandas():
    rows = ragged_rows()
    expected = [(len(y), y.isna().sum(), y.min(), y.max()) for y in map(pd.Series, rows)]
    np.testing.assert_array_equal(profile_of(rows)[["length", "gaps", "min_y", "max_y"]], expected)
