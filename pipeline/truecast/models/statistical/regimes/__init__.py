"""Markov-switching models."""
