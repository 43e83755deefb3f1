"""Tests of how a model's latest fit is wrong."""
