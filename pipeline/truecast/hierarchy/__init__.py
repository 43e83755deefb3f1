"""Totals over groups of series and over time, and the reconciliation that makes them add up."""
