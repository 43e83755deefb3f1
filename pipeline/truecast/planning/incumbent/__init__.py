"""The forecasts of the system that a user has today, read and set beside our backtests."""
