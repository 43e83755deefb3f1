"""What is done to a history before any model sees it, always as of a cutoff."""
