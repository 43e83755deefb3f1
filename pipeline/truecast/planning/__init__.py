"""What planners bring to set beside the forecast."""
