"""Models that read the calendar and the covariates, for data finer than monthly."""
