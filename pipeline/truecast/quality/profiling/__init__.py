"""A panel boiled down to a few numbers a series, for expectations to judge."""
