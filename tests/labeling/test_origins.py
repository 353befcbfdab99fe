import pandas as pd
import pytest

from fewlabel.core.errors import InputError
from fewlabel.data.tables.options import TableOptions
from fewlabel.labeling.combine import combine_votes
from fewlabel.labeling.origins import read_origins, vote_columns
from fewlabel.labeling.table import open_table
from fewlabel.labeling.votes import VoteOptions, VoteTable


@pytest.fixture
def parsed(tmp_path):
    def parse(columns, name="table.csv"):
        pd.DataFrame(columns).to_csv(tmp_path / name, index=False)
        return open_table(tmp_path / name, TableOptions())

    return parse


@pytest.mark.parametrize(
    ("target", "beside", "from_votes"),
    [
        ("label", {"_probability": [0.9, 1, None], "_origin": ["votes", "gold", ""]}, [True, False, False]),
        ("label", {"_origin": [" Votes", "checked by me", "votes"]}, [True, False, True]),
        ("label", {"_probability": [1, 1, 1], "_origin": ["gold"] * 3}, [False, False, False]),
        ("LABEL", {"_PROBABILITY": [0.9, 1, None]}, [True, True, False]),
        ("Label", {" Origin": ["votes", "gold", ""]}, [True, False, False]),
        ("mood", {"_origin": ["votes", "gold", ""]}, [True, False, False]),
        # As version 0.2.0 wrote them.
        ("label", {"_probability": [0.9, 1, None]}, [True, True, False]),
        ("combined_label", {"_probability": [0.9, 1, None]}, [True, True, False]),
        # A user's own columns.
        ("label", {}, None),
        ("rain", {"_probability": [0.9, 1, 0.1]}, None),
        ("species", {"_origin": ["Asia", "Europe", "Asia"]}, None),
    ],
)
def test_which_labels_came_from_votes(parsed, target, beside, from_votes):
    parser = parsed({"size": [1, 2, 3], target: list("aba"), **{target + end: cells for end, cells in beside.items()}})
    origins = read_origins(parser, target)
    assert (origins and origins.from_votes.tolist()) == from_votes


def test_combine_records_every_column_that_made_a_label(parsed, tmp_path):
    columns = {
        "size": [1.5, 2.5, 3.5, 4.5],
        "ann": ["oak", "fern", "oak", None],
        "tall; green": ["oak", None, "fern", None],
        "expert": [None, "fern", None, None],
        "checked": [None, "oak", None, None],
    }
    parsed(columns, "votes.csv")
    labels = combine_votes(VoteTable(tmp_path / "votes.csv", VoteOptions(drop=["size"], gold="checked"))).labels
    assert labels["label_origin"].fillna("").tolist() == ["votes", "gold", "votes", ""]
    assert labels["label_sources"][1] == "checked; ann; expert"

    parser = parsed(labels.iloc[::-1, ::-1])
    assert set(parser.names) - set(vote_columns(parser, ["label"])) == {"size", "label"}
    assert vote_columns(parser, ["size"]) == {}
    shouted = parsed(labels.rename(columns=str.upper), "shouted.csv")
    assert set(shouted.names) - set(vote_columns(shouted, ["LABEL"])) == {"SIZE", "LABEL"}

    again = combine_votes(VoteTable(tmp_path / "table.csv", VoteOptions(drop=["size"], gold="checked")))
    assert sorted(again.labels) == sorted(labels)
    assert len(again.sources) == 3


def test_labels_that_were_renamed_away_from_their_origins_are_refused(parsed):
    parser = parsed({"size": [1, 2], "kind": ["a", "b"], "label_origin": ["votes", "gold"]})
    with pytest.raises(InputError, match="if you renamed it"):
        vote_columns(parser, ["kind"])
