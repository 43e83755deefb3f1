"""Neural, foundation, Bayesian, count and paired-series models."""
