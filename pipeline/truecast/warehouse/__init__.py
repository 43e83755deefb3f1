"""The warehouse folder: the record of runs, the DuckDB builds, and reading them back."""
