"""Compiles the default models' kernels once, before the test processes would each do so."""

import numpy as np
import pandas as pd

import truecast

random = np.random.default_rng(0)
for frequency, series, periods, known in [("MS", 12, 60, []), ("D", 1, 200, ["price"])]:
    dates = pd.date_range("2020-01-01", periods=periods + 3, freq=frequency)
    frame = pd.DataFrame({"unique_id": range(series)}).merge(pd.DataFrame({"ds": dates}), "cross")
    frame[["y", *known]] = random.uniform(50, 100, (len(frame), 1 + len(known)))
    frame.loc[(frame.ds == dates[30]) | (frame.ds >= dates[periods]), "y"] = np.nan
    truecast.forecast(frame, 3, known=known)
