"""An output is replaced only if that loses nothing, and stays the file that it was."""

import os
import stat
from pathlib import Path

import pandas as pd
import pytest

from fewlabel import InputError, read_database
from fewlabel.data.tables.cells import Dialect
from fewlabel.data.tables.options import TableOptions
from fewlabel.data.tables.write import write_table
from fewlabel.labeling.linked import is_database
from fewlabel.labeling.outputs import OutputFiles, typed_loss
from fewlabel.labeling.table import LabelingOptions, LabelingTable, open_table

pytestmark = pytest.mark.filterwarnings("ignore::fewlabel.core.errors.ReadingNote")
TABLE = pd.DataFrame({"x": [1, 2], "y": ["a", ""]})


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))


def opened(name, lines):
    Path(name).write_text(lines.replace("|", "\n"))
    return open_table(Path(name), TableOptions(targets=[]))


def outputs(table, page=None, force=False):
    return OutputFiles([Path(table)], page, [Path("in.csv")], opened("in.csv", "x,y|1,a|2,"), ["y"], force)


@pytest.mark.parametrize(
    ("old", "loss"),
    [
        ("x;day;y|2,5;01.02.2024;|1,50;31.01.2024;1.200", None),
        ("x,y,row_in_file|1.5,1200,2", None),
        ("x,y,note|2.5,,", None),
        ("x,y|1.5,1.2", "1 label"),
        ("x,y|1.5,1200|2.5,1200", "1 label"),
        ("x,y|1.5,1200|1.5,1200", "1 row"),
        ("y,row_in_file|1200,3", "1 label"),
        ("x,y|15,|25,", "2 rows"),
        ("x,y,note|2.5,,hard", "cells in the column 'note'"),
    ],
)
def test_what_an_old_output_holds_that_the_table_lacks(old, loss):
    source = opened("in.csv", 'x,day,y|1.5,2024-01-31,"1,200"|2.5,2024-02-01,')
    assert typed_loss(opened("out.csv", old), source, ["y"]) == loss


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("existed", [False, True])
def test_what_is_saved_while_a_command_runs_stays(force, existed):
    if existed:
        outputs("out.csv").write_table(TABLE, Path("out.csv"))
    files = outputs("out.csv", Path("page.html"), force)
    Path("out.csv").write_text("x,y\n1,a\n2,b\n")
    Path("page.html").write_text("my notes")

    with pytest.raises(InputError, match="saved while the command ran, and now holds 1 label"):
        files.write_table(TABLE, Path("out.csv"))
    with pytest.raises(InputError, match="saved while the command ran"):
        files.write_page("<p>", Path("page.html"))
    assert Path("out.csv").read_text().endswith("2,b\n")
    assert not list(Path().glob("*partial*"))


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_a_link_stays_a_link_and_a_private_file_private(name):
    shared = Path("team", name)
    shared.parent.mkdir()
    shared.touch(0o640)
    shared.chmod(0o640)
    Path(name).symlink_to(shared)
    outputs(name).write_table(TABLE, Path(name))

    assert Path(name).is_symlink()
    assert stat.S_IMODE(shared.stat().st_mode) == 0o640
    assert len(open_table(shared, TableOptions()).raw.frame) == 2


def test_only_an_ordinary_file_is_replaced():
    os.mkfifo("out.csv")
    with pytest.raises(InputError, match="no ordinary file"):
        write_table(TABLE, Path("out.csv"), Dialect())


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
@pytest.mark.parametrize("n_rows", [40, 4000])
def test_a_full_disk_gives_one_line_and_leaves_the_old_file(name, n_rows):
    resource = pytest.importorskip("resource")
    table = pd.DataFrame({"x": [f"{row**9:x}" * 5 for row in range(n_rows)]})
    write_table(TABLE, Path(name), Dialect())
    before = Path(name).read_bytes()

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(InputError, match=f"cannot write {name}: .*too large"):
            write_table(table, Path(name), Dialect())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert Path(name).read_bytes() == before
    assert not list(Path().glob("*partial*"))


@pytest.fixture
def database():
    Path("db").mkdir()
    opened("db/films.csv", "film_id,length,genre|1,90.5,|2,80.5,drama|3,70.5,")
    opened("db/ratings.csv", "film,stars|1,4|2,3|2,5|3,1")
    return Path("db")


@pytest.mark.parametrize("target", ["genre", "films.genre"])
@pytest.mark.parametrize(
    ("lines", "is_given"),
    [
        ("film_id,genre|1,cartoon", True),
        ("film_id,length,genre,row_in_file,asked_by|1,90.5,cartoon,2,random", False),
        ("film_id,length,genre,genre_predicted,genre_confidence|1,90.5,cartoon,drama,0.5|2,80.5,drama,drama,1", False),
    ],
)
def test_our_own_files_are_no_tables_of_a_database(database, target, lines, is_given):
    clean = LabelingTable(database, LabelingOptions(targets=[target]))
    opened("db/ours.csv", lines)
    table = LabelingTable(database, LabelingOptions(targets=[target], labels=["db/ours.csv"] if is_given else []))
    pd.testing.assert_frame_equal(table.X, clean.X)
    if not is_given:
        assert set(read_database(database).tables) == {"films", "ratings"}


def test_a_linked_table_that_was_filled_loses_only_its_predictions(database):
    opened("db/ratings.csv", "film,stars,stars_predicted,stars_confidence|1,4,4,1|2,3,3,1|2,5,4,0.5|3,1,1,1")
    names = " ".join(LabelingTable(database, LabelingOptions(targets=["genre"])).X)
    assert "stars" in names
    assert "predicted" not in names


def test_the_target_of_a_database_may_be_in_the_labels_file_alone(database):
    opened("moods.csv", "film_id,mood|3,sad|1,glad")
    table = LabelingTable(database, LabelingOptions(targets=["films.mood"], labels=["moods.csv"]))
    assert table.parser["mood"].cells.tolist() == ["glad", "", "sad"]


@pytest.mark.parametrize(("targets", "expected"), [([], False), (["label"], False), (["films.genre"], True)])
def test_a_folder_with_images_is_a_database_only_if_a_table_has_the_target(database, targets, expected):
    Path("db/poster.png").touch()
    opened("db/filled.csv", "image,label,label_predicted,label_confidence|db/poster.png,a,a,1")
    assert is_database(database, TableOptions(targets=targets)) == expected
