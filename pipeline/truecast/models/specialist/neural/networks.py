"""Each network's design, and what it can tell of its forecasts."""

from collections import defaultdict
from contextlib import ExitStack
from typing import Any

import numpy as np
import torch
from neuralforecast import models
from neuralforecast.losses.pytorch import DistributionLoss
from neuralforecast.tsdataset import TimeSeriesDataset

from truecast.models.specialist.neural.base import MOST_WINDOWS, Estimates, Neural
from truecast.models.specialist.neural.inputs import SEASON
from truecast.tables import LEVELS, MEDIAN

PATHS = 200  # that DeepAR draws


class NBeats(Neural):
    architecture = models.NBEATS
    covariates = ()

    def design(self, horizon: int) -> dict[str, Any]:
        return dict(stack_types=["identity"] * 3, mlp_units=[[256, 256]] * 2, learning_rate=1e-3)


class InterpretableNBeats(NBeats):
    shortest_horizon = 2

    def design(self, horizon: int) -> dict[str, Any]:
        return super().design(horizon) | dict(stack_types=["trend", "seasonality"], n_blocks=[2, 2])

    def run(self, network: Any, dataset: TimeSeriesDataset) -> tuple[np.ndarray, Estimates]:
        """Also the share of each kind of block in the median's movement from the last value."""
        parts: dict[str, Any] = defaultdict(float)

        def record(block: Any, _: Any, output: Any) -> None:
            kind = type(block.basis).__name__.removesuffix("Basis").lower()
            parts[kind] += output[1][..., MEDIAN].cpu().numpy()

        with ExitStack() as hooks:
            for block in set(network.blocks):
                hooks.enter_context(block.register_forward_hook(record))
            scores, _ = super().run(network, dataset)
        sizes = {kind: part.std(axis=1) for kind, part in parts.items()}
        return scores, {f"share:{kind}": size / sum(sizes.values()) for kind, size in sizes.items()}


class DeepAR(Neural):
    architecture = models.DeepAR
    covariates = ("static", "known")  # it would need a past covariate's future to feed on
    batch_series = MOST_WINDOWS // PATHS

    def design(self, horizon: int) -> dict[str, Any]:
        loss = _Ancestral("StudentT", quantiles=[0.5])
        return dict(loss=loss, h_train=horizon, lstm_hidden_size=32, windows_batch_size=64)

    def run(self, network: Any, dataset: TimeSeriesDataset) -> tuple[np.ndarray, Estimates]:
        """Each series is forecast many times over, and each time feeds on its own draws."""
        count, width = len(dataset), dataset.max_size
        windows = dataset.temporal.reshape(count, width, -1).repeat_interleave(PATHS, 0)
        copies = TimeSeriesDataset(
            temporal=windows.flatten(0, 1),
            temporal_cols=dataset.temporal_cols,
            indptr=width * np.arange(len(windows) + 1),
            y_idx=0,
            static=dataset.static.repeat_interleave(PATHS, 0) if self.inputs.static else None,
            static_cols=dataset.static_cols,
        )
        draws = network.predict(copies)[:, 0].reshape(count, PATHS, -1)
        return np.quantile(draws, LEVELS, axis=1).transpose(1, 2, 0), {}


class _Ancestral(DistributionLoss):
    """neuralforecast feeds each step's mean back, so intervals never widen. This feeds a draw."""

    def sample(self, distr_args: Any, num_samples: int | None = None) -> tuple[Any, Any, Any]:
        freedom, centre, scale = distr_args
        # Bailey's polar method, from mirrored draws that are the same for every series.
        radius, angle = 1 - torch.rand(2, PATHS // 2)
        radius, angle = (
            torch.cat(halves).repeat(len(centre) // PATHS).to(centre).view_as(centre)
            for halves in ([radius, radius], [angle, angle + 0.5])
        )
        noise = (freedom * (radius ** (-2 / freedom) - 1)).sqrt() * (2 * np.pi * angle).cos()
        self.distr_mean = centre + scale * noise
        return None, None, centre[..., None]


class MQRNN(Neural):
    """An LSTM encoder, a global decoder that gives each step a context, and a local decoder."""

    architecture = models.DilatedRNN
    is_adjusted = True

    def design(self, horizon: int) -> dict[str, Any]:
        return dict(dilations=[[1]], encoder_hidden_size=48, decoder_hidden_size=64)


class TFT(Neural):
    architecture = models.TFT
    is_adjusted = True
    batch_series = 64

    def design(self, horizon: int) -> dict[str, Any]:
        return dict(hidden_size=16, n_head=2, dropout=0.0, windows_batch_size=64)

    def run(self, network: Any, dataset: TimeSeriesDataset) -> tuple[np.ndarray, Estimates]:
        """Also its variable-selection weights, which sum to one in each of its three selectors."""
        scores, _ = super().run(network, dataset)
        inputs, weights = self.inputs, network.interpretability_params
        stand_in = [] if inputs.known else ["target"]  # with nothing known, it repeats the target
        selectors = {
            "history": ("history_vsn_wgts", [*inputs.past, *inputs.known, *stand_in, "target"]),
            "future": ("future_vsn_wgts", inputs.known),
            "static": ("static_encoder_sparse_weights", [each.name for each in inputs.static]),
        }
        estimates: Estimates = {}
        for selector, (key, names) in selectors.items():
            for place, name in enumerate(names):
                shares = weights[key][..., place].reshape(len(dataset), -1).mean(1).cpu().numpy()
                label = f"importance:{selector}:{'season' if name in SEASON else name}"
                estimates[label] = estimates.get(label, 0) + shares
        return scores, estimates
