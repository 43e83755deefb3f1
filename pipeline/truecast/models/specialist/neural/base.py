"""Training a network on the sample, and applying it to a block of series."""

import copy
import inspect
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import torch
from neuralforecast.losses.pytorch import MQLoss
from neuralforecast.tsdataset import TimeSeriesDataset

from truecast.core.errors import InputError
from truecast.models.base import Model
from truecast.models.forecast import Forecast, QuantileForecast
from truecast.models.simulation import GLOBAL_RANDOMNESS
from truecast.models.specialist.neural.inputs import Inputs
from truecast.prepare.history import History
from truecast.prepare.transform import from_working
from truecast.tables import LEVELS

BATCH_POINTS, MOST_WINDOWS = 8000, 2000
LONGEST_LOOKBACK, LONGEST_HORIZON = 336, 720

Estimates = dict[str, np.ndarray]


class Neural(Model):
    """Its options are those of the network in neuralforecast, such as `max_steps`."""

    architecture: ClassVar[Any]
    covariates: ClassVar[tuple[str, ...]] = ("static", "past", "known")
    is_adjusted: ClassVar[bool] = False  # for one that needs many series to learn a season
    shortest_horizon: ClassVar[int] = 1
    batch_series: ClassVar[int] = 500  # forecast at once, which bounds the memory
    inputs: Inputs
    arguments: dict[str, Any]
    weights: dict[str, torch.Tensor]

    def __init__(self, **options: Any) -> None:
        if unknown := options.keys() - inspect.signature(self.architecture).parameters.keys():
            raise ValueError(f"{self.architecture.__name__} has no option {min(unknown)!r}")
        self.options = options

    def design(self, horizon: int) -> dict[str, Any]:
        """The network's own arguments, sized for a CPU."""
        return {}

    def run(self, network: Any, dataset: TimeSeriesDataset) -> tuple[np.ndarray, Estimates]:
        """Standardised quantiles, and the network's details for each series."""
        return network.predict(dataset).reshape(len(dataset), -1, len(LEVELS)), {}

    def learn(self, sample: History) -> Neural:
        if sample.horizon > LONGEST_HORIZON:
            raise InputError(
                f"A neural model's horizon is {LONGEST_HORIZON} at most. Shorten --horizon."
            )
        if sample.y.lengths.max() < 2:
            raise ValueError("no series has two values to train on")
        horizon = max(sample.horizon, self.shortest_horizon)
        trained = copy.copy(self)
        trained.arguments = _usual(sample, horizon) | self.design(horizon) | self.options
        lookback = trained.arguments["input_size"]
        trained.inputs = Inputs.of(sample, lookback, self.covariates, self.is_adjusted)
        # A window is scaled by its own past, so one with little past makes for wild targets.
        fewest = max(min(lookback, np.median(sample.y.lengths)) // 2, 1)
        trained.arguments.setdefault(
            "training_data_availability_threshold", [fewest / lookback, 0.0]
        )
        rows = np.flatnonzero(sample.y.lengths > fewest)
        with trained._network() as network:
            network.fit(trained.inputs.dataset(sample, rows, 0))
        trained.weights = network.cpu().state_dict()
        return trained

    def predict(self, history: History) -> Forecast:
        batches = np.array_split(np.arange(len(history)), -(-len(history) // self.batch_series))
        with self._network() as network:
            network.load_state_dict(self.weights)
            network.set_test_size(network.h)
            results = [
                self.run(network, self.inputs.dataset(history, rows, network.h)) for rows in batches
            ]
        scores = np.sort(np.concatenate([scores for scores, _ in results]))[:, : history.horizon]
        targets = [self.inputs.target(history, row) for row in range(len(history))]
        means = np.array([y.mean() + pattern for y, pattern in targets])[..., None]
        sds = np.array([y.std() for y, _ in targets])[:, None, None]
        estimates = pd.concat([pd.DataFrame(each, dtype=float) for _, each in results])
        return QuantileForecast(
            values=from_working(means + sds * scores, history.is_log[:, None, None]),
            estimates={name: column.to_numpy() for name, column in estimates.items()},
        )

    @contextmanager
    def _network(self) -> Iterator[Any]:
        """A new one for each use, since it keeps the state of its last forecast."""
        for name in ("pytorch_lightning", "lightning_fabric"):
            logging.getLogger(name).setLevel(logging.ERROR)
        columns = {name: names for name, names in self.inputs.columns.items() if names}
        device = {"accelerator": "gpu" if torch.cuda.is_available() else "cpu", "devices": 1}
        with GLOBAL_RANDOMNESS, warnings.catch_warnings(action="ignore"):
            yield self.architecture(**copy.deepcopy(self.arguments) | columns | device)


def _usual(sample: History, horizon: int) -> dict[str, Any]:
    lookback = max(3 * horizon, 2 * sample.season, 12)
    return dict(
        h=horizon,
        input_size=min(lookback, LONGEST_LOOKBACK),
        loss=MQLoss(quantiles=LEVELS.tolist()),
        scaler_type="standard",
        max_steps=500,
        learning_rate=0.01,
        num_lr_decays=3,
        batch_size=int(np.clip(BATCH_POINTS / sample.y.lengths.mean(), 8, 32)),
        windows_batch_size=128,
        valid_batch_size=MOST_WINDOWS,
        inference_windows_batch_size=MOST_WINDOWS,
        random_seed=1,
        # The rest is for Lightning's trainer.
        gradient_clip_val=1.0,
        limit_val_batches=0,
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
