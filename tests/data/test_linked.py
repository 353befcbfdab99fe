import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from databases import FILM_KEYS, film_tables, films
from fewlabel import InputError, read_database
from fewlabel.core.errors import ReadingNote
from fewlabel.data.catalogue import Dataset
from fewlabel.methods.relational.table import find_features

SCHEMA = """
CREATE TABLE films (id INTEGER PRIMARY KEY AUTOINCREMENT, minutes REAL, genre TEXT);
CREATE TABLE users (id TEXT PRIMARY KEY, age INT, region TEXT);
CREATE TABLE ratings (film INT REFERENCES Films, user INT REFERENCES users (ID), stars, PRIMARY KEY (film, user));
CREATE VIEW dramas AS SELECT * FROM films WHERE genre = 'drama';
INSERT INTO films VALUES (1, 90, 'drama'), (2, 120, 'cartoon'), (3, 100, NULL);
INSERT INTO users VALUES (10, 30, 'north'), (20, 50, 'south');
INSERT INTO ratings VALUES (1, 10, 1), (1, 20, '3'), (2, 20, 5.0);
"""


def sqlite(folder, script=SCHEMA):
    path = folder / "my films?.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


def write(folder, **texts):
    for name, frame in film_tables().items():
        (folder / f"{name}.csv").write_text(texts.get(name) or frame.to_csv(index=False), encoding="utf-8")
    return folder


def features(database):
    X, _ = database.examples("films.genre")
    return find_features(X.database, "films", 2, 100).frame(X).reset_index(drop=True)


def test_frames_a_folder_and_sqlite_give_the_same_features(tmp_path):
    pd.testing.assert_frame_equal(features(read_database(write(tmp_path), FILM_KEYS)), features(films()))
    pd.testing.assert_frame_equal(features(read_database(sqlite(tmp_path))), features(films()))


@pytest.mark.filterwarnings("ignore::fewlabel.data.tables.notes.ReadingNote")
def test_files_as_people_save_them(tmp_path):
    ratings = "\ufeffAll ratings\r\n\r\nFilm;User;stars\r\n1.0; 10 ;1,0\r\n\r\n1.0;20;3,0\r\n2.0;20;5,0\r\n"
    write(tmp_path, ratings=ratings).joinpath("._films.csv").write_bytes(b"\0\5")
    (tmp_path / "users.csv").rename(tmp_path / "users.CSV")
    assert features(read_database(tmp_path, FILM_KEYS)).rename(columns=str.lower).equals(features(films()))


def test_a_marker_is_a_missing_key_unless_it_is_an_id(tmp_path):
    write(tmp_path, users="id,age\nNA,30\n007,50\n7,9\n", ratings="film,user,stars\n1,NA,1\n1,NULL,2\n2,007,3\n2,,4\n")
    assert list(read_database(tmp_path, FILM_KEYS).links.values())[1].tolist() == [0, -1, 1, -1]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ({"ratings": "film,user,stars\n1,10,1\n\n1,30,2\n"}, "table 'ratings', row 4: user '30' is not in table"),
        ({"users": "id,age\n10,30\n20,50\n10,40\n"}, "table 'users', row 4: id '10' is already that of row 2"),
        ({"users": "id,age\n10,30\n20,<5\n"}, "table 'users': column 'age': row 3"),
        ({"ratings": "film,user,stars\n"}, "ratings.csv: it has a header but no rows"),
    ],
)
def test_errors_name_the_table_and_the_row_in_the_file(tmp_path, texts, message):
    with pytest.raises(InputError, match=message):
        read_database(write(tmp_path, **texts), FILM_KEYS)


def test_drop_and_nominal(tmp_path):
    for path, keys in (write(tmp_path), {"ratings.film": "films"}), (sqlite(tmp_path), None):
        database = read_database(path, keys, drop=["Users", "films.minutes"], nominal="ratings.stars")
        assert list(map(str, database.links)) == ["ratings.film → films.id"]
        assert database.attributes("films") == {"genre": True}
        assert database.attributes("ratings")["stars"]
    with pytest.raises(InputError, match="did you mean 'minutes'"):
        read_database(tmp_path, FILM_KEYS, drop="films.minuets")
    with pytest.raises(InputError, match="`targets` does not apply"):
        read_database(tmp_path, targets="genre")


def test_saved_row_numbers_are_left_out(tmp_path):
    pd.DataFrame({"x": [1.5, 2.5] * 15, "y": 1}).to_csv(tmp_path / "t.csv")
    with pytest.warns(ReadingNote, match="only numbers the rows"):
        assert read_database(tmp_path).attributes("t") == {"x": False, "y": False}


def test_sqlite_with_quotes_composite_keys_a_cycle_and_an_empty_table(tmp_path):
    script = """
    CREATE TABLE "it's ""a""; b" (code BLOB, year INT, next INT, day TEXT, PRIMARY KEY (code, year),
        FOREIGN KEY (code, next) REFERENCES "it's ""a""; b" (code, year));
    CREATE TABLE "order" (c BLOB, y INT, z TEXT, FOREIGN KEY (c, y) REFERENCES "it's ""a""; b");
    INSERT INTO "it's ""a""; b" VALUES (x'ff', 1, 2, '1970-01-03'), (x'ff', 2, 1, NULL), (x'00', 2, NULL, '');
    """
    path = sqlite(tmp_path, script)
    before = path.read_bytes()
    database = read_database(path)
    assert [rows.tolist() for rows in database.links.values()] == [[1, 0, -1], []]
    assert database.numbers('it\'s "a"; b', "day")[0] == 2
    assert path.read_bytes() == before


def test_sqlite_rows_are_checked_too(tmp_path):
    with pytest.raises(InputError, match="table 'ratings', row 4: film 9 is not in table 'films'"):
        read_database(sqlite(tmp_path, SCHEMA + "INSERT INTO ratings VALUES (9, 10, 1);"))


def test_what_is_no_database_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no CSV"):
        read_database(tmp_path)
    with pytest.raises(InputError, match="there is no file or folder"):
        read_database(tmp_path / "absent.db")
    with pytest.raises(InputError, match=r"films.csv: it cannot be read as an SQLite file"):
        read_database(write(tmp_path) / "films.csv")
    (tmp_path / "films.tsv").write_text("id\n1\n")
    with pytest.raises(InputError, match=r"both films.csv and films.tsv"):
        read_database(tmp_path)


def test_a_users_database_is_a_dataset(tmp_path):
    entry = {"name": "mine", "reader": "database", "target": "films.genre"}
    folder = Dataset.model_validate(entry | {"path": str(write(tmp_path)), "foreign_keys": FILM_KEYS})
    assert sorted(path.name for path in folder.local_files) == ["films.csv", "ratings.csv", "users.csv"]
    for dataset in folder, Dataset.model_validate(entry | {"path": str(sqlite(tmp_path))}):
        table = Dataset.model_validate(dataset.model_dump(mode="json")).load()
        assert table.known.tolist() == [True, True, False]
        assert "genre" not in table.X.database.tables["films"]


def test_only_ordinary_tables_are_read_and_with_statements_that_any_sqlite_3_knows(tmp_path, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "t.db")) as connection:
        connection.executescript(
            "CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, x); INSERT INTO t VALUES (1, 1.234), (2, '2,5');"
            "CREATE VIEW v AS SELECT * FROM t; CREATE VIRTUAL TABLE words USING fts5(x);"
        )
    statements, connection = [], sqlite3.connect(tmp_path / "t.db")
    connection.set_trace_callback(statements.append)
    monkeypatch.setattr(sqlite3, "connect", lambda *_, **__: connection)
    tables = read_database(tmp_path / "t.db").tables
    assert (list(tables), tables["t"]["x"].tolist()) == (["t"], [1.234, 2.5])
    assert statements and not any("pragma_" in statement for statement in statements)
