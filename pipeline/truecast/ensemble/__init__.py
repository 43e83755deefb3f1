"""The base models, how their forecasts are combined, and what is done to the result."""
