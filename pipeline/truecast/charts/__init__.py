"""Charts as SVG text, with no plotting library for a run to import."""
