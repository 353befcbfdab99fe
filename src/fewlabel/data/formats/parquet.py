"""Parquet files."""

import io

import pandas as pd

from fewlabel.data.files import refusing
from fewlabel.data.limits import check_bytes, check_cells, check_size


def read_parquet(data: bytes) -> pd.DataFrame:
    """The table in its own types. An index that pandas saved becomes a column if it has a name."""
    from pyarrow import parquet

    with refusing("the Parquet file is damaged"):
        file = parquet.ParquetFile(io.BytesIO(data))
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        check_cells(sum(group.num_rows for group in groups) * file.metadata.num_columns)
        check_bytes(sum(group.total_byte_size for group in groups))
        table = file.read(use_threads=False)
        table.validate(full=True)
        frame = table.to_pandas(use_threads=False)
        return frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
