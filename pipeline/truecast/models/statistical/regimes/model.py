"""Markov-switching autoregression, which with no lags is a Gaussian hidden Markov model."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal

import numpy as np
from pydantic import Field, NonNegativeInt
from statsmodels.tsa.regime_switching.markov_regression import MarkovRegression

from truecast.models.per_series import Fit, Series
from truecast.models.regressors.lags import lag_matrix
from truecast.models.simulation import quantiles_of
from truecast.models.statistical.base import Method, labelled, require
from truecast.models.statistical.differencing import Stationary
from truecast.models.statistical.regimes.chain import Chain

EM_ROUNDS = 20
STAY = 0.9  # the first guess at the chance that a regime lasts another period
JITTER = 0.02  # in standard deviations: without it, tied values make a regime of no variance


class MarkovSwitching(Method):
    regimes: int = Field(2, ge=2, le=6)
    lags: NonNegativeInt = 1
    differences: Literal[0, 1] | None = None  # whichever is likelier, if not given

    def fit_scaled(self, series: Series) -> Fit:
        require(series, 2 * self.regimes * (self.lags + 2))
        orders = (0, 1) if self.differences is None else (self.differences,)
        count = len(series.y) - self.lags - max(orders)  # the same values, so that BICs compare
        forms = [Stationary.of(series, order) for order in orders]
        fits = [(chain, form) for form in forms for chain in self._chains(form.z, count)]
        if not fits:
            raise ValueError("the series does not part into regimes")
        chain, form = min(fits, key=lambda fit: fit[0].bic)
        paths = form.restore(chain.simulate(form.z, series.horizon))
        expected = chain.expected(form.z)[-count:]
        errors = form.z[-count:, None] - expected
        return Fit(
            quantiles=quantiles_of(paths),
            mean=paths.mean(axis=1),
            residuals=(errors[1:] * (chain.filtered[:-1] @ chain.moves)).sum(axis=1),
            estimates=chain.estimates
            | {"differences": form.differences, "arma_parameters": self.lags},
            components=labelled("probability", dict(enumerate(chain.filtered.T, 1)))
            | {"regime": chain.likeliest_path(errors) + 1},
        )

    def _chains(self, z: np.ndarray, count: int) -> Iterator[Chain]:
        """By EM, with one noise level for all regimes and with one for each."""
        centre, unit = z.mean(), z.std() or 1.0
        jittered = (z - centre) / unit + np.random.default_rng(0).normal(0, JITTER, len(z))
        lagged = lag_matrix(jittered, self.lags)[-count - 1 : -1] if self.lags else None
        for noise_switches in (False, True):
            model = MarkovRegression(
                jittered[-count:], self.regimes, exog=lagged, switching_variance=noise_switches
            )
            with suppress(np.linalg.LinAlgError, RuntimeError):  # a regime was left empty
                fitted = model.fit(
                    self._start(model), em_iter=EM_ROUNDS, maxiter=0, cov_type="none"
                )
                chain = Chain.of(fitted, centre, unit)
                if np.isfinite(chain.bic) and chain.sds.min() > JITTER * unit / 3:
                    yield chain

    def _start(self, model: Any) -> np.ndarray:
        """Lasting regimes, spread over the range of the values."""
        k, start, where = self.regimes, model.start_params, model.parameters
        moves = np.where(np.eye(k), STAY, (1 - STAY) / (k - 1))
        start[where["regime_transition"]] = moves[:-1].ravel()
        for regime, level in enumerate(np.quantile(model.endog, (np.arange(k) + 0.5) / k)):
            start[where[regime, "exog"]] = [level, *[0] * self.lags]
        return start
