"""From dates to the periods of a calendar."""
