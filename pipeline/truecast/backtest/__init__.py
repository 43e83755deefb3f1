"""Cutoffs, the learning before the fan-out, and the work of one shard."""
