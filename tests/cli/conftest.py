from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from fewlabel.cli.main import main
from fewlabel.labeling import fits


@pytest.fixture
def fewlabel(tmp_path, tmp_path_factory, monkeypatch, capsys):
    """Run the command line in an empty folder, with small models."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    for name in ("AutoClassifier", "AutoRegressor"):
        monkeypatch.setattr(fits, name, partial(getattr(fits, name), n_folds=3, n_estimators=5))

    def run(line, *more, fails=False):
        try:
            status = main([*line.split(), *more])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        assert bool(status) == fails, err
        assert len(err.splitlines()) == fails
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def plants():
    """90 rows of text cells. `truth` is what `kind` holds in the first 30."""
    rng = np.random.default_rng(0)
    oak = np.arange(90) % 2 == 1
    truth = np.where(oak, "oak", "fern")
    cells = pd.DataFrame({
        "sample": [f"{row:04}" for row in range(90)],
        "height": [f"{height:.2f}" for height in rng.normal(2 + 8 * oak)],
        "soil": np.where(oak, "clay", rng.choice(["sand", "peat"], 90)),
        "kind": np.where(np.arange(90) < 30, truth, ""),
    })  # fmt: skip
    return SimpleNamespace(cells=cells, truth=truth)


@pytest.fixture
def read():
    return partial(pd.read_csv, dtype="str", keep_default_na=False)
