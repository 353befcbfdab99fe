import warnings

import pytest

from fewlabel.core.errors import ReadingNote
from fewlabel.data.tables.read import read_table


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read text or bytes as a file. With `note`, exactly when the reader has something to say, it must match."""
    folder = tmp_path_factory.mktemp("read")

    def read(content, *targets, name="t.csv", note=None, **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("error")
            warnings.simplefilter("always", ReadingNote)
            table = read_table(folder / name, list(targets) or None, **options)
        said = "\n".join(str(warning.message) for warning in caught)
        assert note in said if note is not None else not said, said
        return table

    return read
