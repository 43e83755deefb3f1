"""An object store or a local folder as a sink, with a Parquet file for each table."""

import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from truecast.core import progress
from truecast.core.files import replacing
from truecast.core.urls import Url, is_url
from truecast.remote.errors import reaching
from truecast.remote.stores import open_store
from truecast.warehouse.sinks.shipment import Mark, Shipment

_MARK = b"truecast"  # in a file's own metadata


def write_files(sink: str, shipment: Shipment) -> list[str]:
    if not is_url(sink):
        names = _names(fs.LocalFileSystem(), sink, sink, shipment)
        for name in progress.in_turn(names, shipment.count):
            with replacing(Path(sink, f"{name}.parquet")) as draft:
                _write(draft, name, shipment)
        return names
    with reaching(Url.of(sink)) as url, TemporaryDirectory(dir=shipment.warehouse.state) as scratch:
        store, folder = open_store(url)
        names = _names(store, folder, sink, shipment)
        for name in progress.in_turn(names, shipment.count):
            _write(draft := Path(scratch, name), name, shipment)
            # Closing publishes whatever was written, so it all goes in one call. Arrow's own
            # `copy_files` would not say if the upload failed.
            whole = pa.memory_map(str(draft)).read_buffer()
            with store.open_output_stream(f"{folder}/{name}.parquet") as upload:
                upload.write(whole)
    return names


def _names(store: fs.FileSystem, folder: str, sink: str, shipment: Shipment) -> list[str]:
    def mark(table: str) -> Mark | None:
        if store.get_file_info(path := f"{folder}/{table}.parquet").type == fs.FileType.NotFound:
            return None
        with suppress(pa.ArrowInvalid, KeyError):
            return json.loads((pq.read_schema(path, filesystem=store).metadata or {})[_MARK])
        return {}

    return shipment.tables(mark, f"{{}}.parquet in {sink}")


def _write(path: Path, table: str, shipment: Shipment) -> None:
    rows = shipment.rows(table)
    schema = rows.schema.with_metadata({_MARK: json.dumps(shipment.mark)})
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for batch in rows:
            writer.write_batch(batch)
