"""Parquet files."""

import io
import json
from pathlib import Path

import pandas as pd
import pyarrow as pa

from fewlabel.data.files import as_input_error
from fewlabel.data.limits import check_bytes, check_cells, check_size


def read_parquet(data: bytes) -> tuple[pd.DataFrame, dict[bytes, bytes]]:
    """The table in Arrow's types, and the file's metadata. An index that pandas saved is a column if it has a name."""
    from pyarrow import parquet

    with as_input_error("the Parquet file is damaged"):
        file = parquet.ParquetFile(io.BytesIO(data), page_checksum_verification=True)
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        check_cells(sum(group.num_rows for group in groups) * file.metadata.num_columns)
        check_bytes(sum(group.total_byte_size for group in groups))

        table = file.read(use_threads=False)
        table.validate(full=True)
        frame = table.to_pandas(use_threads=False, types_mapper=pd.ArrowDtype)
        if any(frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        return frame, table.schema.metadata or {}


def in_plain_types(frame: pd.DataFrame) -> pd.DataFrame:
    """Arrow's columns in pandas' own types. Whole numbers stay whole beside a null."""

    def keep_integers(arrow_type: pa.DataType) -> pd.ArrowDtype | None:
        return pd.ArrowDtype(arrow_type) if pa.types.is_integer(arrow_type) else None

    with as_input_error("the Parquet file is damaged"):
        return _as_arrow(frame).to_pandas(use_threads=False, types_mapper=keep_integers)


def write_parquet(frame: pd.DataFrame, path: Path, metadata: dict[bytes, bytes]) -> None:
    """Write a table, with the `metadata` of the file that its Arrow columns came from.

    That tells pandas, or a GIS, what those columns were.
    """
    from pyarrow import parquet

    if b"pandas" in metadata:
        kept = {name for name, dtype in frame.dtypes.items() if isinstance(dtype, pd.ArrowDtype)}
        columns = [column for column in json.loads(metadata[b"pandas"])["columns"] if column["name"] in kept]
        metadata = metadata | {b"pandas": json.dumps({"columns": columns, "index_columns": []}).encode()}
    parquet.write_table(_as_arrow(frame).replace_schema_metadata(metadata), path)


def _as_arrow(frame: pd.DataFrame) -> pa.Table:
    return pa.table([pa.array(column) for _, column in frame.items()], names=list(map(str, frame.columns)))
