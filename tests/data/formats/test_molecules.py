import gzip
import io

import pytest
from rdkit import Chem

from fewlabel import InputError
from fewlabel.data.files import File
from fewlabel.data.tables.cells import read_cells
from fewlabel.data.tables.options import TableOptions

SMILES = ["CO", "C[C@H](N)C(=O)O", "C/C=C/c1ccccc1"]
NAMES = ["wood alcohol", "alanine", "β-methylstyrene"]
LABELS = ["0.5", "", "2"]


def sd_file(version_3=False, hydrogens=False):
    with Chem.SDWriter(text := io.StringIO()) as writer:
        writer.SetForceV3000(version_3)
        for smiles, name, label in zip(SMILES, NAMES, LABELS, strict=True):
            molecule = Chem.MolFromSmiles(smiles)
            molecule.SetProp("_Name", name)
            if label:
                molecule.SetProp("pIC50", label)
            writer.write(Chem.AddHs(molecule) if hydrogens else molecule)
    return text.getvalue()


SD = sd_file()


@pytest.fixture
def cells(tmp_path):
    def cells(content, name, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_cells(File(path=tmp_path / name), TableOptions(**options))

    return cells


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (SD, "t.sdf"),
        (SD.replace("\n", "\r\n") + "\r\n\r\n", "t.txt"),
        (SD.removesuffix("$$$$\n").encode("utf-16"), "t.SD"),
        (gzip.compress(SD.encode(), mtime=0), "t.sdf.gz"),
        (sd_file(version_3=True), "t"),
        (sd_file(hydrogens=True), "t.sdf"),
    ],
    ids=range(6),
)
def test_each_record_of_an_sd_file_is_a_row_with_its_stereochemistry(cells, content, name):
    raw = cells(content, name)
    assert raw.frame.fillna("").to_dict("list") == {"smiles": SMILES, "name": NAMES, "pIC50": LABELS}
    assert raw.declared_types == {"smiles": "molecule"}
    assert list(raw.left_out) == ["name"]


def test_a_data_field_keeps_its_name(cells):
    raw = cells(SD.replace("pIC50", "SMILES"), "t.sdf")
    assert raw.frame.columns.tolist() == ["smiles of record", "name", "SMILES"]
    assert raw.declared_types == {"smiles of record": "molecule"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SD.replace(" O  ", " Xx "), r"records: 1 \(wood alcohol\), 2 \(alanine\)\."),
        (SD.replace("$$$$\n", "", 1), r"records: 1 \(wood alcohol\)\."),
        (SD.replace("0.5\n\n", "0.5\n\nstray\n\n> <more>\n1\n\n"), r"records: 1 \(wood alcohol\)\."),
        (SD[:-150], "records: 3 "),
        ("smiles,y\nC,1\n", "holds no molecule"),
        ("$RXN\n\n", "reactions"),
        ("@<TRIPOS>MOLECULE\nwater\n", "MOL2"),
    ],
    ids=range(7),
)
def test_all_unreadable_records_are_named_and_rdkit_stays_quiet(cells, capfd, content, message):
    with pytest.raises(InputError, match=message):
        cells(content, "t.sdf")
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("CO\nCCN\n", {"smiles": ["CO", "CCN"]}),
        ("# A remark\nCO\tC1\r\n\r\nCCN\tC2\r\n", {"smiles": ["CO", "CCN"], "name": ["C1", "C2"]}),
        ("CO  wood alcohol\nCCN\n", {"smiles": ["CO", "CCN"], "name": ["wood alcohol", ""]}),
        ("CO structure\n", {"smiles": ["CO"], "name": ["structure"]}),
        ("CO a 1\nCCN b 0\n", {"smiles": ["CO", "CCN"], "name": ["a", "b"], "column 3": ["1", "0"]}),
        ("CO\t\t1\nCCN\tb c\n", {"smiles": ["CO", "CCN"], "name": ["", "b c"], "column 3": ["1", ""]}),
        ("C[C@H](N)O |&1:1| a\n", {"smiles": ["C[C@H](N)O |&1:1|"], "name": ["a"]}),
        ("SMILES Name \nCO wood alcohol\n", {"SMILES": ["CO"], "Name": ["wood alcohol"]}),
        ("smiles a b\nO  1\nN   2   3\nC 4 \n", {"smiles": ["O", "N", "C"], "a": ["", "2", "4"], "b": ["1", "3", ""]}),
        ("id\tcanonical_smiles\na b\tCO\n", {"id": ["a b"], "canonical_smiles": ["CO"]}),
        ("ZINC01\tCO\nZINC02\tCCN\n", {"name": ["ZINC01", "ZINC02"], "smiles": ["CO", "CCN"]}),
        ("C1CC a\nCO b\n", {"smiles": ["C1CC", "CO"], "name": ["a", "b"]}),
    ],
)  # fmt: skip
def test_each_line_of_smiles_is_a_row_unless_it_names_the_columns(cells, content, columns):
    raw = cells(content, "t.smi")
    assert raw.frame.to_dict("list") == columns
    assert raw.declared_types == {name: "molecule" for name in columns if "smiles" in name.lower()}


def test_a_header_that_does_not_say_smiles_is_given_by_its_number(cells):
    raw = cells("My library\ncompound active\nCO 1\n", "t.smi", header=2)
    assert raw.frame.to_dict("index") == {3: {"compound": "CO", "active": "1"}}
    assert raw.declared_types == {"compound": "molecule"}


def test_cells_that_would_slip_under_other_names_are_refused(cells):
    with pytest.raises(InputError, match="row 2 has 4 cells, but the header has 3"):
        cells("smiles name y\nCO wood alcohol 1\n", "t.smi")


@pytest.mark.filterwarnings("ignore:row 1 looks like data")
@pytest.mark.parametrize("rest", ["", ",id{}", ";class{}"])
@pytest.mark.parametrize("name", ["t.txt", "t.smi"])
def test_a_molecule_is_no_header_in_any_table(cells, name, rest):
    molecules = ["CO", "CC(=O)O", "c1ccccc1", "C#N", "CCCCN"]
    lines = "".join(f"{smiles}{rest.format(number)}\n" for number, smiles in enumerate(molecules))
    assert cells(lines, name).frame.iloc[:, 0].tolist() == molecules
    assert cells(f"compound{rest}\n{lines}", "t.csv").frame["compound"].tolist() == molecules
