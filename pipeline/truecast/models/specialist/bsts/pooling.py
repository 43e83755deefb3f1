"""The priors that a group of series shares, sampled from their posterior by NUTS."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from jax.scipy.special import gammaln, logsumexp
from numpyro import distributions
from numpyro.diagnostics import effective_sample_size, split_gelman_rubin
from numpyro.infer import MCMC, NUTS, init_to_median

from truecast.models.simulation import GLOBAL_RANDOMNESS
from truecast.models.specialist.bsts.structure import (
    LEVEL_SHARES,
    SEASON_SDS,
    SLOPE_VARIANCES,
    Structure,
)

MOST_SERIES, CHAINS, WARMUP, DRAWS, KEPT_DRAWS = 40, 2, 200, 200, 50
_RATIOS = {"level": LEVEL_SHARES, "slope": SLOPE_VARIANCES, "season": SEASON_SDS}


@dataclass(frozen=True)
class Priors:
    """Arrays go by draw. The overall variance is inverse gamma, of this `shape` and `rate`."""

    means: np.ndarray  # of the drift and the waves
    log_weights: np.ndarray  # of the points of the grid
    shape: np.ndarray
    rate: np.ndarray
    diagnostics: dict[str, float]

    @classmethod
    def learn(cls, members: list[Structure]) -> Priors:
        # Always the same number of places, some unused, so that the sampler compiles only once.
        padded = [members[place % len(members)] for place in range(MOST_SERIES)]
        with GLOBAL_RANDOMNESS:
            result = _sample(
                np.array([each.misfits for each in padded]),
                np.array([each.log_determinants for each in padded]),
                np.array([each.count for each in padded], float),
                np.arange(MOST_SERIES) < len(members),
            )
        chains, divergences = jax.tree.map(lambda part: np.asarray(part, float), result)
        every = np.dstack(list(chains.values()))
        kept = {
            name: draws.reshape(-1, *draws.shape[2:])[:: CHAINS * DRAWS // KEPT_DRAWS]
            for name, draws in chains.items()
        }
        diagnostics = {
            "pooled_series": float(len(members)),
            "largest_r_hat": split_gelman_rubin(every).max(),
            "smallest_effective_draws": effective_sample_size(every).min(),
            "divergences": divergences.sum(),
        }
        return cls(kept["means"], kept["log_weights"], kept["shape"], kept["rate"], diagnostics)


def _group(misfits: jax.Array, determinants: jax.Array, counts: jax.Array, used: jax.Array) -> None:
    sds = jnp.ones(misfits.shape[-1] - 1).at[0].set(0.3)
    size = numpyro.sample("size", distributions.LogNormal(-1.5, 1))
    means = numpyro.sample("means", distributions.Normal(0, size * sds))
    log_weights = jnp.zeros(1)
    for name, ratios in _RATIOS.items():
        weights = numpyro.sample(name, distributions.Dirichlet(jnp.ones(len(ratios))))
        log_weights = (log_weights[:, None] + jnp.log(weights)).ravel()
    shape = numpyro.sample("shape", distributions.LogNormal(1, 0.7))
    typical = numpyro.sample("typical", distributions.LogNormal(-1, 1.5))
    rate = numpyro.deterministic("rate", shape * typical + 1e-4)
    numpyro.deterministic("log_weights", log_weights)

    w = jnp.append(-means, 1)
    misfit = jnp.maximum(misfits.reshape(*determinants.shape, -1) @ jnp.outer(w, w).ravel(), 0)
    later = shape + counts / 2
    by_point = log_weights - determinants / 2 - later[:, None] * jnp.log(rate + misfit / 2)
    by_series = (
        logsumexp(by_point, axis=1) + shape * jnp.log(rate) + gammaln(later) - gammaln(shape)
    )
    numpyro.factor("series", jnp.sum(used * by_series))


@jax.jit
def _sample(*data: np.ndarray) -> tuple[dict[str, jax.Array], jax.Array]:
    sampler = MCMC(
        NUTS(_group, init_strategy=init_to_median, max_tree_depth=6),
        num_warmup=WARMUP,
        num_samples=DRAWS,
        num_chains=CHAINS,
        chain_method=lambda run: lambda chains: jax.lax.map(run, chains),
        progress_bar=False,
    )
    sampler.run(jax.random.key(0), *data)
    return sampler.get_samples(group_by_chain=True), sampler.get_extra_fields()["diverging"]
