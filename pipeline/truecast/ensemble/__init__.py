"""The published forecast: members, a pooled combiner, a choice per tier, and calibration."""
