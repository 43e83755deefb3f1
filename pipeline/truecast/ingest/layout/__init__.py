"""Which columns hold the dates, the values and the names of the series."""
