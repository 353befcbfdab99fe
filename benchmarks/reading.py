"""Time `read_table` beside other readers or, given a folder, read every ARFF file under it."""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io.arff import loadarff

from fewlabel.data.tables.notes import ReadingNote
from fewlabel.data.tables.read import read_table


def timed(read, *arguments, **options):
    start = time.process_time()
    return read(*arguments, **options), time.process_time() - start


def compare(folder, n_rows, n_features):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, n_features)).round(5)
    frame = pd.DataFrame(X).add_prefix("x").assign(y=rng.choice(["a", "b"], n_rows))
    body = frame.to_csv(index=False)
    attributes = "".join(f"@attribute x{j} real\n" for j in range(n_features))
    arff = f"@relation r\n{attributes}@attribute y {{a,b}}\n@data\n" + body.partition("\n")[2]
    cases = [
        ("CSV", body, "pandas.read_csv", pd.read_csv, {}),
        (
            "CSV, decimal commas",
            body.translate({44: ";", 46: ","}),
            "pandas.read_csv",
            pd.read_csv,
            {"sep": ";", "decimal": ","},
        ),
        ("ARFF", arff, "scipy.io.arff", loadarff, {}),
    ]
    for name, text, peer, read, options in cases:
        (path := folder / "table").write_text(text)
        table, ours = timed(read_table, path)
        np.testing.assert_array_equal(table.X, X)
        theirs = timed(read, path, **options)[1]
        print(f"| {name} | {n_rows:,} × {n_features:,} | {ours:.1f} | `{peer}` | {ours / theirs:.1f} |")


def read_all(folder):
    paths = sorted(folder.rglob("*.arff"))
    warnings.simplefilter("ignore", ReadingNote)
    for path in paths:
        table = read_table(path)
        print(path.name, table.X.shape, table.y.shape, table.hierarchy or "")
    print(f"{len(paths)} ARFF files read")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        read_all(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            print("| Format | Shape | CPU seconds | Peer | Time ÷ peer's |\n|---|---|---|---|---|")
            for shape in (200_000, 50), (100, 19_000):
                compare(Path(scratch), *shape)
