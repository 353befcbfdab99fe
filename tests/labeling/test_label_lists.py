import numpy as np
import pytest

from fewlabel.automatic.records import CalibratedPredictions
from filling import ROWS, read


def listed(folder, cells):
    return read(folder, {"y": np.resize(cells, len(ROWS))}, ["y"]).listed["y"]


@pytest.mark.parametrize(
    ("cells", "probabilities", "cell"),
    [
        (["a;b", "b", "a"], {"a": 0.9, "b": 0.6}, "a;b"),
        (["a; b", "b", "a"], {"a": 0.9, "b": 0.6}, "a; b"),
        (["a;b", "b", "a"], {"a": 0.2, "b": 0.4}, "b"),
        (["a;b", "b", "a", "none"], {"a": 0.2, "b": 0.4}, "none"),
        (["['a', 'b']", "['b']"], {"a": 0.2, "b": 0.9}, "['b']"),
        (["t/oak", "t/elm", "f/x"], {"t": 0.9, "t/oak": 0.4, "t/elm": 0.45, "f": 0.1, "f/x": 0.1}, "t/elm"),
    ],
)
def test_the_likeliest_labels_are_written_as_the_users_are(tmp_path, cells, probabilities, cell):
    target = listed(tmp_path, cells)
    scores = np.array([[probabilities[label] for label in target.y]])
    answers = CalibratedPredictions(None, None, None, None, scores=scores)
    texts, chances = target.cells(answers, answers)
    assert texts.tolist() == [cell]
    assert np.isnan(chances).all()


def test_the_mean_chance_of_a_whole_cell_is_the_share_of_right_cells(tmp_path):
    target = listed(tmp_path, ["a;b", "b", "a"])
    is_wrong = ROWS[:, None] % 4 == 0
    scores = np.where(target.y.to_numpy(bool) ^ is_wrong, 0.95, 0.05)
    everywhere = np.ones(len(ROWS), bool)
    answers = CalibratedPredictions(None, everywhere, everywhere, None, target.y * 0.99, scores=scores)
    assert target.cells(answers, answers)[1].mean() == pytest.approx(0.75, abs=0.04)
