"""What the families share: options, scales, periods, regressors and lags."""
