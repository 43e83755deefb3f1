"""The columns that models regress on: lags, trends, seasonal terms and covariates."""
