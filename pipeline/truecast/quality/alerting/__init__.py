"""From problems to the people who should hear of them."""
