"""ARIMA, and regression with ARIMA errors."""
