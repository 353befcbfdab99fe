"""Time `read_table` beside other readers or, given a folder, read every ARFF file under it.

python -m benchmarks.speed.reading [FOLDER]
"""

import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io.arff import loadarff

from benchmarks.common import cpu_seconds, print_header, print_row, timed
from fewlabel.core.errors import ReadingNote
from fewlabel.data.tables.read import read_table

SHAPES = [(200_000, 50), (100, 19_000)]


def compare(folder, n_rows, n_features):
    """Write a table of this shape in each format, and print a row of times for each."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_features)).round(5)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=rng.choice(["a", "b"], n_rows))
    body = frame.to_csv(index=False)
    attributes = "".join(f"@attribute x{j} real\n" for j in range(n_features))
    arff = f"@relation r\n{attributes}@attribute y {{a,b}}\n@data\n" + body.partition("\n")[2]
    with_decimal_commas = body.translate(str.maketrans(",.", ";,"))
    json_lines = frame.to_json(orient="records", lines=True)

    cases = [
        ("CSV", body, "pandas.read_csv", pd.read_csv),
        ("CSV, decimal commas", with_decimal_commas, "pandas.read_csv", partial(pd.read_csv, sep=";", decimal=",")),
        ("JSON Lines", json_lines, "pandas.read_json", partial(pd.read_json, lines=True)),
        ("ARFF", arff, "scipy.io.arff", loadarff),
    ]
    path = folder / "table"
    for name, text, peer_name, peer in cases:
        path.write_text(text)
        table, ours = timed(read_table, path)
        np.testing.assert_array_equal(table.X, X)
        theirs = cpu_seconds(peer, path)
        print_row(name, f"{n_rows:,} × {n_features:,}", f"{ours:.1f}", f"`{peer_name}`", f"{ours / theirs:.1f}")


def read_all(folder):
    paths = sorted(folder.rglob("*.arff"))
    warnings.simplefilter("ignore", ReadingNote)
    for path in paths:
        table = read_table(path)
        print(path.name, table.X.shape, table.y.shape, table.hierarchy or "")
    print(f"{len(paths)} ARFF files read")


def main(folder=None):
    if folder:
        read_all(Path(folder))
        return
    print_header("Format", "Shape", "CPU seconds", "Peer", "Time ÷ peer's")
    with tempfile.TemporaryDirectory() as scratch:
        for shape in SHAPES:
            compare(Path(scratch), *shape)


if __name__ == "__main__":
    main(*sys.argv[1:])
