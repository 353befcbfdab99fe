import io
import re
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from fewlabel.labeling.items import draw_item, draw_molecule, draw_series, line_path, thumbnail
from fewlabel.labeling.table import LabelingOptions, LabelingTable

UPRIGHT_BY_TURNING = 6
ORIENTATION = 0x0112


def content(address):
    return b64decode(address.partition(",")[2])


def points(path):
    return np.array(re.findall(r"[ML]([\d.]+) ([\d.]+)", path), float)


@pytest.mark.parametrize(
    ("image", "orientation", "proportion", "grey"),
    [
        (Image.new("RGB", (800, 400), "white"), 1, 2, 255),
        (Image.new("RGB", (800, 400), "white"), UPRIGHT_BY_TURNING, 0.5, 255),
        (Image.new("RGBA", (20, 20)), 1, 1, 128),
        (Image.fromarray(np.full((30, 10), 32768, np.uint16)), 1, 1 / 3, 128),
    ],
)
def test_a_thumbnail_is_upright_and_keeps_its_proportions(tmp_path, image, orientation, proportion, grey):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    image.save(tmp_path / "a.png", exif=exif)
    small = Image.open(io.BytesIO(content(thumbnail(tmp_path / "a.png"))))
    assert max(small.size) <= 360
    assert small.width / small.height == pytest.approx(proportion, rel=0.05)
    assert np.asarray(small).mean() == pytest.approx(grey, abs=3)


@pytest.mark.parametrize(("smiles", "n_bonds"), [("CCO", 2), ("c1ccccc1", 6), ("[Na+].[Cl-]", 0), ("CC <b>name", 1)])
def test_a_molecule_is_drawn_with_its_bonds(smiles, n_bonds):
    svg = content(draw_molecule("smiles", smiles).source)
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert len(set(re.findall(rb"bond-\d+", svg))) == n_bonds


def test_a_long_series_keeps_its_spike_in_few_points():
    values = np.random.default_rng(0).normal(size=100_000)
    values[25_000] = 100
    drawn = points(line_path(values, 400, 100, margin=0))
    assert len(drawn) <= 2 * 401
    assert drawn[drawn[:, 1].argmin()].tolist() == [100, 0]


@pytest.mark.parametrize(
    ("series", "n_lines", "caption"),
    [
        ([[1, 2, 4]], 1, "3 steps, values from 1 to 4"),
        ([[5, 5, np.nan]], 1, "2 steps, values from 5 to 5"),
        ([[1, 2], [np.nan, np.nan]], 2, "2 steps, 2 channels, each scaled"),
        ([[np.nan]], 1, "no values"),
        (np.eye(9), 6, "9 steps, the first 6 of 9 channels, each scaled"),
    ],
)
def test_a_series_has_a_line_a_channel(series, n_lines, caption):
    picture = draw_series("series", np.array(series, float))
    assert len(ElementTree.fromstring(content(picture.source))) == n_lines
    assert b"nan" not in content(picture.source)
    assert picture.caption == caption


def test_each_column_of_a_row_is_drawn_by_its_type(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    columns = {
        "mass": ["1.50", "2.25", "", "4"],
        "soil": ["clay", "sand", "clay", "peat"],
        "photo": ["a.png", "a.png", "", "a.png"],
        "smiles": ["CCO", "CCN", "", "CCC"],
        "remark": ["a <b>tall</b> one", "short", "", "wide"],
        "kind": ["oak", "fern", "oak", ""],
    }
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
    table = LabelingTable(tmp_path / "t.csv", LabelingOptions(targets=["kind"], text=["remark"], images=["photo"]))

    full, gappy = (draw_item(table.parser, table.X, table.schema.features, row, ["soil"]) for row in (0, 2))
    assert [picture.caption for picture in full.pictures] == ["a.png", "CCO"]
    assert full.texts == {"remark": "a <b>tall</b> one"}
    assert list(full.cells.items()) == [("soil", "clay"), ("mass", "1.50")]
    assert (gappy.pictures, gappy.texts, gappy.cells) == ([], {}, {"soil": "clay", "mass": ""})
