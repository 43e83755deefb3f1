"""The standard statistical methods, mostly from libraries."""
