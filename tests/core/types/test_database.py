import datetime
import pickle

import numpy as np
import pandas as pd
import pytest

from databases import FILM_KEYS, film_tables, films
from fewlabel import Database, InputError, NotApplicable
from fewlabel.columns.table_encoder import TableEncoder


def parents(database, name):
    return next(rows.tolist() for key, rows in database.links.items() if str(key).startswith(name))


def test_a_dangling_key_names_its_table_and_row_or_is_ignored():
    tables = film_tables()
    tables["ratings"].loc[2, "user"] = 99
    with pytest.raises(InputError, match="table 'ratings', row 2: user 99 is not in table 'users'"):
        Database(tables, FILM_KEYS)
    assert parents(Database(tables, FILM_KEYS, dangling="ignore"), "ratings.user") == [0, 1, -1]


def test_a_duplicate_id_names_its_table_and_rows():
    with pytest.raises(InputError, match="table 'users', row 2: id 10 is already that of row 0"):
        films(users=pd.DataFrame({"id": [10, 20, 10]}))


def test_only_a_primary_key_must_be_given_in_every_row():
    tables = film_tables() | {"users": pd.DataFrame({"id": [None, 10, 20]})}
    assert parents(Database(tables, FILM_KEYS), "ratings.user") == [1, 2, 2]
    with pytest.raises(InputError, match="table 'users', row 0: its id is missing"):
        Database(tables, FILM_KEYS, {"users": "id"})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rating.film": "films"}, "unknown table 'rating'; did you mean 'ratings'"),
        ({"ratings.flim": "films"}, "table 'ratings': 'flim'; did you mean 'film'"),
        ({"ratings": "films"}, "names no column"),
        ({"ratings.film,user": "films"}, "as many columns"),
    ],
)
def test_a_wrong_declaration_is_explained(keys, message):
    with pytest.raises(InputError, match=message):
        Database(film_tables(), keys)


def test_names_may_hold_quotes_dots_and_commas_and_differ_in_case():
    tables = {'a "b".c': pd.DataFrame({"No.": [1, 2]}), "it's": pd.DataFrame({"x,y": [2]})}
    assert parents(Database(tables, {"IT'S.x,y": 'a "b".c.no.'}), "it's") == [1]


def test_an_id_may_be_the_index_and_another_index_is_no_column():
    tables = film_tables()
    database = films(users=tables["users"].set_index("id"), films=tables["films"].rename_axis("row"))
    assert parents(database, "ratings.user") == [0, 1, 1]
    assert list(database.attributes("films")) == ["minutes", "genre"]


def test_keys_and_ids_are_no_attributes():
    ratings = film_tables()["ratings"].assign(ratingId=[7, 8, 9], shop_id=[1, 1, 2], paid=[1.0, 2.0, 3.0])
    assert films(ratings=ratings).attributes("ratings") == {"stars": False, "shop_id": True, "paid": False}
    assert films(users=pd.DataFrame({"id": [10, 20]})).attributes("users") == {"id": True}


def test_columns_of_every_type_become_numbers():
    columns = {
        "stamp": pd.to_datetime(["1970-01-03", None]),
        "date": [datetime.date(1970, 1, 3), None],
        "span": pd.to_timedelta([48, None], unit="h"),
        "count": pd.array([2, None], "Int64"),
        "objects": pd.Series([2, None], dtype=object),
        "flag": [True, None],
    }
    database = Database({"t": pd.DataFrame(columns)})
    assert not any(database.attributes("t").values())
    for name in columns:
        np.testing.assert_array_equal(database.numbers("t", name), [1 if name == "flag" else 2, np.nan])


def test_an_infinite_value_names_its_table_and_row():
    with pytest.raises(InputError, match="table 't', row 1: x is inf"):
        Database({"t": pd.DataFrame({"x": [1, np.inf]})}).numbers("t", "x")


def test_it_does_not_change_with_the_frames():
    tables = film_tables()
    database = Database(tables, FILM_KEYS)
    tables["users"].loc[0, "age"] = 0
    users = database.tables["users"]
    users.loc[1, "age"] = 0
    assert database.numbers("users", "age").tolist() == [30, 50]
    with pytest.raises(TypeError):
        database.tables["users"] = users


def test_rows_can_be_added_and_are_checked():
    database = films()
    later = database.with_rows({"films": pd.DataFrame({"ID": [4]}), "ratings": pd.DataFrame({"film": [4]})})
    assert parents(later, "ratings.film") == [0, 0, 1, 3]
    assert database.n_rows("films") == 3
    with pytest.raises(InputError, match="id 3 is already"):
        database.with_rows({"films": pd.DataFrame({"id": [3]})})
    with pytest.raises(InputError, match="did you mean 'minutes'"):
        database.with_rows({"films": pd.DataFrame({"id": [4], "minuets": [1]})})


def test_a_target_that_cannot_be_learnt_is_refused():
    with pytest.raises(InputError, match="is an id"):
        films().examples("films.id")
    with pytest.raises(InputError, match="must name one column"):
        films().examples("films")
    with pytest.raises(InputError, match="table 'films' is linked to no other"):
        Database(film_tables()).examples("films.genre")
    with pytest.raises(InputError, match="table 'ratings' holds the target, but has no rows"):
        films(ratings=film_tables()["ratings"][:0]).examples("ratings.stars")


def test_a_target_that_is_a_key_takes_its_link_away():
    X, _ = films().examples("ratings.user")
    assert list(map(str, X.database.links)) == ["ratings.film → films.id"]


def test_examples_are_indexed_as_an_array_and_pickle():
    X, _ = films().examples("films.genre")
    assert X[1:][[1, 0]].rows.tolist() == [2, 1]
    assert pickle.loads(pickle.dumps(X[np.array([True, False, True])])).rows.tolist() == [0, 2]
    with pytest.raises(NotApplicable, match="only the relational methods"):
        TableEncoder().fit(X)


def test_hidden_examples_take_their_own_rows_with_them():
    X, _ = films().examples("films.genre")
    cut = X.without([0]).database
    assert parents(cut, "ratings.film") == parents(cut, "ratings.user") == [-1, -1, 1]
    assert X.without([0]).database is cut
    assert parents(X.database, "ratings.film") == [0, 0, 1]
