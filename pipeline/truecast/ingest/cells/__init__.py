"""What is written in a cell: text, numbers and dates."""
