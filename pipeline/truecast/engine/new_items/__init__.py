"""Forecasts for items that have a plan and no history, from the items that they resemble."""
