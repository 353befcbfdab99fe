import pytest

from fewlabel import InputError
from fewlabel.data.catalogue import Dataset

FACTS = """toxic(d1,yes)
toxic(d2,no)
// toxic(d3,no)
secret(d1,9%)  % toxic(d4,no)
charge(d1,a1,0.5)
c(a1), o(a2).
charge(d2,a2,-1)
bond_2(a1,a2,x)
bond_7(a2,a3,x)
"""
RELATIONS = {
    "toxic": "drugs(id, toxic)",
    "charge": "atoms(drug, id, charge)",
    "(?P<element>[a-z])": "atoms(id, seen=line)",
    r"bond_(?P<type>\d)": "bonds(first, second, _)",
}


def load(folder, facts=FACTS, folds="|drugs\n|||\nd2\n|||\nd1\n", **relations):
    (folder / "facts.txt").write_text(facts)
    (folder / "folds.txt").write_text(folds)
    entry = {"name": "mine", "reader": "facts", "files": [folder / "facts.txt"], "folds": folder / "folds.txt"}
    keys = {"atoms.drug": "drugs", "bonds.first": "atoms", "bonds.second": "atoms"}
    schema = {"target": "drugs.toxic", "relations": RELATIONS | relations, "foreign_keys": keys}
    return Dataset.model_validate(entry | schema).load()


def test_facts_become_linked_tables(tmp_path):
    table = load(tmp_path)
    tables = table.X.database.tables
    assert table.y.tolist() == ["yes", "no"]
    assert tables["atoms"].iloc[1].to_dict() == {"drug": "d2", "id": "a2", "charge": -1, "seen": 6, "element": "o"}
    assert tables["atoms"]["id"].tolist() == ["a1", "a2", "a3"]
    assert tables["bonds"].to_numpy().tolist() == [["a1", "a2", 2], ["a2", "a3", 7]]
    assert [(split.labeled.tolist(), split.test.tolist()) for split in table.splits] == [([0], [1]), ([1], [0])]


def test_a_weight_before_a_name_is_its_argument(tmp_path):
    table = load(tmp_path, FACTS + "0.25 weight.\n", weight="weights(value, line=line)")
    assert table.X.database.tables["weights"].to_numpy().tolist() == [[0.25, 10]]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"facts": FACTS + "charge(d1,a1)"}, "line 10: charge has 2 arguments, not 3"),
        ({"facts": FACTS + "charge(d1,a1,7)"}, "table 'atoms': the facts give id 'a1' two values of 'charge'"),
        ({"facts": FACTS + "charge(d1,a3"}, r"facts\.txt, line 10: a fact is cut off"),
        ({"folds": "d1"}, "holds no fold"),
        ({"folds": "|||\nd1\n|||\nd1\n"}, "id 'd1' is already"),
        ({"ring": "rings(id)"}, "no fact is named 'ring'"),
    ],
)
def test_faults_are_named(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, **changes)


def test_negative_examples_and_facts_that_disagree(tmp_path):
    (tmp_path / "pos.txt").write_text("toxic(d1).\ntoxic(d2).\natom(d1,c).\n")
    (tmp_path / "neg.txt").write_text("toxic(d2).\ntoxic(d3).\n")
    entry = {"name": "mine", "reader": "facts", "files": [tmp_path / "pos.txt"], "negatives": [tmp_path / "neg.txt"]}
    entry["relations"] = {"(?P<effect>(not_)?toxic)": "drugs(id)", "atom": "atoms(drug, element)"}
    entry |= {"target": "drugs.effect", "foreign_keys": {"atoms.drug": "drugs"}}
    with pytest.raises(InputError, match="'d2' two values"):
        Dataset.model_validate(entry).load()

    table = Dataset.model_validate(entry | {"conflicts": "missing"}).load()
    effects = table.y.set_axis(table.X.database.tables["drugs"]["id"])
    assert effects.dropna().to_dict() == {"d1": "toxic", "d3": "not_toxic"}
