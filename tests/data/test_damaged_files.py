"""Whatever befalls a file, its reader gives a result or an `InputError` that names the file."""

import bz2
import datetime
import gzip
import hashlib
import json
import lzma
import pickle
import random
import re
import sqlite3
import warnings
from contextlib import chdir, closing
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import savemat

from fewlabel.core.errors import InputError, InputWarning
from fewlabel.core.types.schema import Schema
from fewlabel.core.types.table import Table
from fewlabel.data.catalogue import Dataset
from fewlabel.data.download import Source
from fewlabel.data.files import File
from fewlabel.data.formats.pickles import read_pickle
from fuzzing import damaged, examples, open_document, saved, unzipped, zipped

CSV = b"size,site,born,label\n1.5,Zoe,1970-01-14,yes\n-2,Bo,1970-02-01,\n1250.25,Zoe,,no\n,Bo,1971-01-01,yes\n"
UNTIDY = """Plants;;;

size;"site; town";seen;label
1.250,5 kg;"Zoë ""Z"" ";14/01/1970 12:30;0,5
2 kg;Bo;1/2/70 1:05 PM;
3,25 kg;bo;3 Feb 1970 0:00:01.5+02:00;2,25
Total;;;
""".encode("cp1252")
ARFF = rb"""% A comment
@relation 'r: -C -1'
@attribute 'leaf size' real [0.0, 9.9]  % in cm
@attribute kind { 'a, b', "it's", 'say \'hi\''}
@attribute seen date "dd/MM/yyyy"
@attribute class hierarchical 0,0/1,2/3
@data
1.5, 'a, b', 02/01/1970, 0/1@2
?,"it's",?,?
{0 -2e1, 1 'say \'hi\'', 2 "01/02/1970", 3 2/3}
"""
DAG = b"@relation r\n@attribute x real\n@attribute y hierarchical root/a,root/b,a/c,b/c\n@data\n1,c\n2,a@b\n3,none\n"
MEKA = b"@relation 'r: -C 2'\n@attribute a {0,1}\n@attribute b {0,1}\n@attribute x real\n@data\n{0 1}\n{1 1,2 .5}\n{}\n"
LABELS = b'<?xml version="1.0" encoding="utf-8"?>\n<labels>\n<label name="a">\n<label name="b"/>\n</label>\n</labels>\n'
FRAME = pd.DataFrame({"x": [1.5, 2.5, None], "t": pd.to_datetime([0, 1, 2], unit="D"), "y": ["a", "b", "a"]})
PAIRS = b"#Nodes\t3\n#Edges\t2\n0\t1\n2\t0\n"
VOTES = {str(k): {"label": k % 2, "weak_labels": [k % 2, -1], "data": {"text": "t"}} for k in range(3)}
FACTS = b"toxic(d1,yes)\ntoxic(d2,no)\n// toxic(d3,no)\ncharge(d1,a1,0.5)\nc(a1), o(a2).\ncharge(d2,a2,-1)\n0.2 w.\n"
RECORDS = [{"x": 1.5, "meta": {"site": "Zoë"}, "y": "a"}, {"x": None, "y": None}, {"x": -2, "meta": None, "y": "b"}]
REFERENCE = "TY  - JOUR\nTI  - Rain and\nharvests\nAU  - Li\nAU  - Roy\nSP  - e12\nN1  - ASReview_{}\nER  - \n\n"
MOLECULE = """methanol
  sketch

  2  1  0  0  0  0  0  0  0  0999 V2000
    0.0000    0.0000    0.0000 C   0  0
    1.5000    0.0000    0.0000 O   0  0
  1  2  1  0
M  END
> <active>
{}

$$$$
"""
STAMPED = b"@timeStamps true\n@classLabel true a b\n@data\n(0,1),(1,2):(0,3),(2,?):a\n(0,4),(2,5):(1,6):b\n"
STACKED = b"id,t,kind,v,y\n1,0,p,1,a\n1,0,q,2,\n1,1,p,3,\n1,1,q,4,\n2,0,p,5,b\n2,0,q,6,\n2,1,p,7,\n"
SCHEMA = """CREATE TABLE films (id INTEGER PRIMARY KEY, minutes REAL, genre TEXT);
CREATE TABLE ratings (film INT REFERENCES films (id), user TEXT, stars, PRIMARY KEY (film, user));
INSERT INTO films VALUES (1, 90, 'drama'), (2, 120.5, 'cartoon'), (3, 100, NULL);
INSERT INTO ratings VALUES (1, 'al', 1), (1, 'bo', '3'), (2, 'bo', 5.0);"""


def workbook():
    book = openpyxl.Workbook()
    for row in ["x", "t", "y"], [1.5, datetime.date(2020, 1, 2), "a"], [2, None], [3, None, True]:
        book.active.append(row)
    book.active.merge_cells("C2:C3")
    return zipped(unzipped(saved(book.save)) | {"docProps/core.xml": "<core/>"})  # without the time of saving


def open_sheet():
    cell = '<table:table-cell table:number-columns-repeated="{}" office:value-type="{}" office:{}="{}"/>\n'.format
    names = "".join(cell(1, "string", "string-value", name) for name in "xzy")
    values = cell(2, "float", "value", 1.5) + cell(1, "date", "date-value", "2020-01-02")
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>\n'.format
    return open_document(row(1, names) + row(2, values))


def database():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(f"PRAGMA page_size = 512; {SCHEMA}")
        return connection.serialize()


def table(name, content, **options):
    return {name: content}, {"path": name, **options}


def benchmark(reader, files, **options):
    return files, {"reader": reader, **{Path(name).stem: name for name in files}, **options}


# For each case, its files and its entry in a config.
CASES = {
    "text": table("plants.csv", CSV),
    "text with a named target": table("plants.csv", CSV, targets="label"),
    "text parted by spaces": table("plants.txt", CSV.replace(b",,", b",?,").replace(b"\n,", b"\n?,")
                                   .replace(b",\n", b",?\n").replace(b",", b"  ")),
    "untidy text": table("plants.csv", UNTIDY),
    "UTF-16": table("plants.csv", CSV.decode().encode("utf-16")),
    "lists of labels": table("plants.csv", b"x,y\n1,a/b|c\n2,\n3,none\n4,a/d\n", task="hmlc", label_separator="|"),
    "columns of labels": table("plants.csv", b"x,a,a/b\n1,1,0\n2,,1\n3,0,0\n", task="hmlc", targets=["a..a/b"]),
    "gzip": table("plants.csv.gz", gzip.compress(CSV, mtime=0)),
    "bzip2": table("plants.csv.bz2", bz2.compress(CSV)),
    "xz": table("plants.csv.xz", lzma.compress(CSV)),
    "zip": table("plants.zip", zipped({"plants.csv": CSV})),
    "ARFF": table("plants.arff", ARFF),
    "ARFF with a graph of classes": table("plants.arff", DAG),
    "sparse ARFF": table("plants.arff", MEKA, sparse=True),
    "Mulan": ({"plants.arff": MEKA, "plants.xml": LABELS}, {"path": "plants.arff"}),
    "Excel": table("plants.xlsx", workbook()),
    "OpenDocument": table("plants.ods", open_sheet(), task="regression"),
    "Parquet": table("plants.parquet", FRAME.to_parquet()),
    "MATLAB": table("plants.mat", saved(savemat, {"t": [[1.5, 2], [3, 4]]}, do_compression=True)),
    "JSON Lines": table("plants.jsonl", "\n".join(map(json.dumps, RECORDS)).encode()),
    "JSON records": table("plants.json", json.dumps({"rows": RECORDS}, indent=1).encode()),
    "JSON columns": table("plants.json", FRAME.to_json(date_format="iso").encode()),
    "JSON lists": table("plants.jsonl", b'{"x": 1, "y": ["a", "b"]}\n{"x": 2, "y": null}\n{"x": 3, "y": ["b"]}\n'),
    "RIS": table("search.ris", "".join(map(REFERENCE.format, ["relevant", "not_seen", "irrelevant"])).encode()),
    "SD file": table("library.sdf", "".join(map(MOLECULE.format, ["yes", "no"])).encode()),
    "SMILES": table("library.smi", b"CO\tm1\tyes\nC[C@H](N)O |&1:1|\tm2\nc1ccccc1\tm3\tno\n"),
    "SMILES with a header": table("library.smi", b"SMILES Name active\nCO m1 yes\nCCN m2 \nc1ccccc1 m3 no\n"),
    "time stamps": table("waves.ts", STAMPED),
    "stacked series": table("waves.csv", STACKED, id="id", time="t"),
    "SQLite": table("cinema.db", database(), reader="database", target="films.genre"),
    "folder": (
        {"films.csv": b"id,minutes,genre\n1,90,drama\n2,120,cartoon\n", "ratings.csv": b"film,stars\n1,4\n2,5\n,3\n"},
        {"reader": "database", "path": ".", "target": "films.genre", "foreign_keys": {"ratings.film": "films"}},
    ),
    "facts": (
        {"drugs.pl": FACTS, "folds.txt": b"|drugs\n|||\nd2\n|||\nd1\n"},
        {
            "reader": "facts", "files": ["drugs.pl"], "folds": "folds.txt", "target": "drugs.toxic",
            "relations": {"toxic": "drugs(id, toxic)", "charge": "atoms(drug, id, q)", "(?P<kind>[co])": "atoms(id)"},
            "foreign_keys": {"atoms.drug": "drugs"},
        },
    ),
    "typed network": (
        {
            "film.csv": b'id,director,budget,words,genre\n007,Young,1.5,a|b,spy\n7,Ozu,0.5,"b|c",drama\n8,,2.5,c,\n',
            "cast.csv": b"film,actor\n007,Connery\n7,Ryu\n8,Ryu\n",
        },
        {
            "reader": "network", "task": "node_classification", "predict": "film.genre", "links": {"cast": "cast.csv"},
            "nodes": {"film": {"path": "film.csv", "keywords": {"words": "|"}}, "director": None, "actor": None},
        },
    ),
    "matrix of links": (
        {"links.csv": b",flu,gout\nd1,0,1\nd2,1,1\n", "alike.csv": b",d2,d1\nd2,1,0.25\nd1,0.25,1\n"},
        {
            "reader": "link_matrix", "task": "link_prediction", "ends": ["drug", "disease"],
            "links": {"path": "links.csv"}, "similarities": {"drug": {"path": "alike.csv"}},
        },
    ),
    "edge list": benchmark(
        "linked_table",
        {"path.csv": b"name,age,club\nann,30,x\nbo,41,\ncy,25,y\n", "edges.csv": b"a,b,w\nann,bo,0.5\nbo,cy,2\n"},
        id="name",
    ),
    "genes": benchmark(
        "gene_network",
        {"expression.csv": b"id,ga,gb,gc\ns1,1,2,3\ns2,2,1,4\ns3,0,5,1\n", "links.csv": b"from,to\nga,gb\ngc,ga\n"},
    ),
    "crowd": benchmark(
        "crowd", {"path.csv": b"item,worker,label\n7,al,cat\n7,bo,dog\n3,al,cat\n", "gold.csv": b"item,label\n3,cat\n"}
    ),
    "WRENCH": benchmark("wrench", {"path.json": json.dumps(VOTES, indent=1).encode()}),
    "bare": benchmark("bare_network", {"edges.txt": b"5 7\n7 9\n", "labels.txt": b"node label\n5 0\n7 1\n9 1\n"}),
    "groups": benchmark("group_network", {"edges.csv": b"1,2\n2,3\n", "groups.csv": b"1,1\n1,2\n3,2\n"}),
    "words": benchmark("word_network", {"words.txt": PAIRS, "edges.txt": PAIRS, "labels.txt": b"1\n2\n1\n"}),
    "Sinanet": benchmark(
        "sinanet", {"topics.txt": b".1 .9\n.5 .5\n1 0\n", "edges.txt": b"1 3\n3 1\n", "classes.txt": b"1 3\n2 0\n"}
    ),
    "NumPy network": (
        {"web.npz": zipped(unzipped(saved(np.savez, node_features=np.eye(2), node_labels=[0, 1], edges=[[0, 1]])))},
        {"reader": "npz_network", "networks": [{"file": "web.npz"}]},
    ),
}  # fmt: skip
SEEDS = st.integers(0, 2**32)


def load(files, entry, folder):
    with chdir(folder), warnings.catch_warnings(action="error"):
        warnings.simplefilter("ignore", InputWarning)
        for name, content in files.items():
            Path(name).write_bytes(content)
        return Dataset.model_validate({"name": "mine", **entry}).load()


def with_an_accident(files, rng):
    """An archive's checksums would stop most accidents at the door, so two in three befall a member."""
    name = rng.choice(list(files))
    if not files[name].startswith(b"PK") or rng.random() < 1 / 3:
        return files | {name: damaged(files[name], rng)}
    members = unzipped(files[name])
    member = rng.choice([each for each in members if not re.search("theme|docProps|mimetype", each)])
    return files | {name: zipped(members | {member: damaged(members[member], rng)})}


@pytest.mark.parametrize("case", CASES)
def test_the_undamaged_files_are_read(case, tmp_path):
    assert load(*CASES[case], tmp_path) is not None


@pytest.mark.parametrize("case", CASES)
@examples(10)
@given(seed=SEEDS)
def test_a_damaged_file_gives_a_result_or_an_error_that_names_it(case, tmp_path, seed):
    files, entry = CASES[case]
    try:
        data = load(with_an_accident(files, random.Random(seed)), entry, tmp_path)
    except InputError as error:
        # The tables of a database or a network are named as their files are.
        assert any(name in str(error) or f"table {Path(name).stem!r}" in str(error) for name in files), error
        return
    if isinstance(data, Table):
        assert data.X.shape[0] == len(data.y) > 0
        if "reader" not in entry and isinstance(data.X, pd.DataFrame):
            encoded = [name for name, column_type in data.schema.features.items() if column_type.needs_encoder]
            assert set(map(str, data.X.drop(columns=encoded).dtypes)) <= {"float64", "category"}
            assert not np.isinf(data.X.select_dtypes(float).to_numpy()).any()
        if data.hierarchy:
            np.testing.assert_array_equal(data.hierarchy.close(data.y.to_numpy()), data.y)


@examples(30)
@given(seed=SEEDS)
@example(seed=293)  # an index of 74 million
def test_a_pickle_that_was_pinned_after_its_damage(tmp_path, monkeypatch, seed):
    monkeypatch.setenv("FEWLABEL_CACHE", str(tmp_path))
    data = damaged(pickle.dumps([np.arange(3), sparse.csr_matrix(np.eye(2)), {1: [2]}], 2), random.Random(seed))
    source = Source(url="http://127.0.0.1/value.pkl", sha256=hashlib.sha256(data).hexdigest())
    source.path.write_bytes(data)
    try:
        read_pickle(File(source=source))
    except InputError as error:
        assert "value.pkl" in str(error)


@examples(50)
@given(seed=SEEDS)
def test_a_mistyped_key_gives_columns_that_exist_or_an_error(seed):
    columns = {"films": ["id", "a.b"], "my.ratings": ["film", "x,y"]}
    text = damaged(b"my.ratings.film\nfilms.a.b", random.Random(seed)).decode("latin1")
    source, _, destination = text.partition("\n")
    try:
        (key,) = Schema(columns, {source: destination}).foreign_keys
    except InputError as error:
        assert "table" in str(error) or "foreign key" in str(error)
        return
    assert set(key.columns) <= set(columns[key.table]) and set(key.parent_columns) <= set(columns[key.parent])
