"""What planners bring to set beside the forecast, and what they do with it."""
