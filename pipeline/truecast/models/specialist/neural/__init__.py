"""Neural networks from neuralforecast, trained across series."""
