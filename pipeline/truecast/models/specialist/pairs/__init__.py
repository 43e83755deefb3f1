"""Models of two series that go together, such as a daily low and high."""
