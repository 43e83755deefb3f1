"""Models of counts, whose quantiles are whole numbers."""
