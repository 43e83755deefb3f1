"""Sums of the published forecast over steps and over series, with intervals of their own."""
