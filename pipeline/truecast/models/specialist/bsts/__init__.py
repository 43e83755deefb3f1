"""A Bayesian structural time series, with priors pooled across a group of series."""
