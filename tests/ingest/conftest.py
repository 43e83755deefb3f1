import pytest

from truecast.core.settings import ReadSettings
from truecast.ingest import read


@pytest.fixture
def reading_of(tmp_path):
    """Save text as a file, and read it."""

    def reading_of(text, name="data.csv", saved_as="utf-8", **settings):
        (tmp_path / name).write_bytes(text.encode(saved_as))
        return read(str(tmp_path / name), ReadSettings(**settings))

    return reading_of
