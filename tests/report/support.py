"""Hourly meter readings over a clock change, with ids and tiers that must stay text."""

import shutil
from contextlib import contextmanager

import duckdb
import numpy as np
import pandas as pd

MARKUP = "<img src=x onerror=\"document.title='run'\">"
SITES = [MARKUP, "=1+1", "</script>Köln", "-cmd", "1234567890123456789", "a_x0041_b"]
METERS = ["007", "2024-01"]
ZONE = "Europe/Berlin"
HOURS = pd.date_range("2024-03-20", "2024-03-30 23:00", freq="h", tz=ZONE)
GAPPY, GAP = "=1+1/2024-01", len(HOURS) - 5


def readings(hours):
    random, frames = np.random.default_rng(0), []
    cycle = 1.5 + np.sin(np.arange(len(HOURS)) * np.pi / 12)
    for number, site in enumerate(SITES, start=1):
        for meter, size in zip(METERS, (0.5, 100), strict=True):
            rows = {"site": site, "model": meter, "band": f"<i>{meter}</i>", "time": HOURS}
            kwh = random.poisson(size * number * cycle).astype(float)
            kwh[GAP] = np.nan if f"{site}/{meter}" == GAPPY else kwh[GAP]
            frames.append(pd.DataFrame(rows).assign(kwh=kwh).head(hours))
    return pd.concat(frames)


@contextmanager
def edited(warehouse, folder):
    """A copy of the warehouse, open for a test to change."""
    shutil.copytree(warehouse, folder, symlinks=True)
    with duckdb.connect((folder / "truecast.duckdb").resolve()) as connection:
        yield connection


def multiply(connection, copies):
    """Each series becomes many, with more volume and less error the higher their number."""
    changes = {"series": ", volume + copy * 1e6 as volume", "series_scores": ", -copy as mase"}
    for table in "series", "series_scores", "observations", "forecasts":
        connection.execute(f"""
            create or replace table {table} as
            select {table}.* replace (unique_id || '#' || copy as unique_id{changes.get(table, "")})
            from {table}, range({copies}) as copies(copy)
        """)
