"""Files and frames, as people have them, to a tidy panel on a calendar."""

from truecast.ingest.reader import read, read_frame
from truecast.ingest.reading import Finding, Reading
from truecast.ingest.sources.listing import source_files

__all__ = ["Finding", "Reading", "read", "read_frame", "source_files"]
