"""What every stage shares: the calendar, the panel, the settings and the quantiles."""
