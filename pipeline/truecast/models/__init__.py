"""Forecasting models behind one protocol (`base`) and one list of names (`registry`)."""
