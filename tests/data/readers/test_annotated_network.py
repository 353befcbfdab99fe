import numpy as np
import pandas as pd
import pytest

from fewlabel import InputError, InputWarning
from fewlabel.data.catalogue import Dataset

FILES = {
    "links": "from,to,score\nact,myo,2\nmyo,rad,1\nrad,pol,1\npol,orf,3\n",
    "annotations": "gene,term\nact,motor\nmyo,motor\nmyo,binding\nrad,helicase\npol,binding\nelsewhere,motor\n",
    "hierarchy": "parent,child\nroot,binding\nroot,ATPase\nATPase,motor\nATPase,helicase\nbinding,helicase\n",
    "features": "gene,mass\nrad,3.5\nact,1.5\nelsewhere,9.5\n",
}
LABELS = {"binding": [0, 1, 1, 1], "ATPase": [1, 1, 1, 0], "motor": [1, 1, 0, 0], "helicase": [0, 0, 1, 0]}


def load(folder, options=(), **changes):
    paths = {name: folder / f"{name}.csv" for name, text in (FILES | changes).items() if text is not None}
    for name, path in paths.items():
        path.write_text((FILES | changes)[name], encoding="utf-8")
    entry = {"name": "mine", "reader": "annotated_network", **{name: str(path) for name, path in paths.items()}}
    return Dataset.model_validate(entry | dict(options)).load()


def without_header(name):
    return FILES[name].partition("\n")[2]


@pytest.mark.filterwarnings("ignore::fewlabel.data.tables.notes.ReadingNote")
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {name: without_header(name) for name in ("links", "annotations", "hierarchy")},
        {"links": without_header("links").replace(",", " ")},
        {name: "My export\n\n" + text.replace(",", ";") + "\n\n" for name, text in FILES.items()},
        {"annotations": FILES["annotations"].replace("rad", "Rad") + "orf,\n"},
        {"hierarchy": FILES["hierarchy"].replace("ATPase,motor", "ATPASE,motor")},
        {"hierarchy": "Term,Parent\nroot,\nbinding,root\nATPase,root\nmotor,ATPase\nhelicase,ATPase\nhelicase,binding"},
    ],
)
def test_files_as_users_save_them_give_labels_closed_upwards(tmp_path, changes):
    table = load(tmp_path, **changes)
    pd.testing.assert_frame_equal(table.y, pd.DataFrame(LABELS).reindex(range(5)), check_dtype=False)
    assert table.hierarchy.parents["helicase"] == ("ATPase", "binding")
    np.testing.assert_array_equal(table.X["mass"], [1.5, np.nan, 3.5, np.nan, np.nan])
    np.testing.assert_array_equal(table.graph.toarray(), np.diag([2, 1, 1, 3], 1) + np.diag([2, 1, 1, 3], -1))


def test_paths_need_no_hierarchy_and_keep_their_spelling(tmp_path):
    annotations = "gene,class\nact,01.10\nmyo,01.10\nrad,01.1\npol,02\n"
    table = load(tmp_path, {"separator": ".", "min_nodes": 2}, annotations=annotations, hierarchy=None, features=None)
    assert table.y.sum().to_dict() == {"01": 3, "01.10": 2}
    np.testing.assert_array_equal(table.X.toarray(), np.eye(5))


def test_a_class_that_the_hierarchy_lacks_is_counted_and_labels_no_node(tmp_path):
    with pytest.warns(InputWarning, match="1 annotations are left out.*did you mean 'motor'"):
        assert load(tmp_path, annotations=FILES["annotations"] + "orf,motr\n").known.tolist() == [True] * 4 + [False]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"links": FILES["links"] + "act,,1\n"}, "links.csv: row 6 has an empty cell"),
        ({"links": FILES["links"] + "act,orf,-1\n"}, "links.csv: row 6 .* negative weight"),
        ({"annotations": "gene,term,evidence\nact,motor,IDA\n"}, "annotations.csv: .*`drop` the others"),
        ({"annotations": "term,gene\nmotor,act\n"}, "first column of the annotations names no node"),
        ({"hierarchy": FILES["hierarchy"] + "motor,root\n"}, "hierarchy.csv.*: the hierarchy has a cycle"),
        ({"features": FILES["features"] + "act,2.5\n"}, "'act' is already"),
    ],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, **changes)
