"""Forecast one series or millions, and know how far to trust each number."""
