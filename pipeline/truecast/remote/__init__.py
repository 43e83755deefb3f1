"""Databases and object stores, as sources and sinks both need them."""
