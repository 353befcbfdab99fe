import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse

from fewlabel import TableEncoder
from fewlabel.columns.features import Columns
from fewlabel.methods.deep.inputs import ImageInputs, TableInputs, affine_grid, cut_out, warp


def numeric(n):
    return Columns([f"x{j}" for j in range(n)], {})


def guessed(values):
    return TableEncoder().fit(values).columns_


def test_corruption_takes_a_fifth_of_the_cells_from_the_same_column():
    torch.manual_seed(0)
    x = torch.arange(5000.0).view(500, 10)
    changed = TableInputs(x.numpy(), numeric(10)).augment(x, strong=True)
    assert torch.equal(changed % 10, x % 10)
    assert 0.18 < (changed != x).float().mean() < 0.22


def test_corruption_keeps_one_category_a_row():
    values = np.column_stack([np.arange(90) % 3, np.arange(90.0)])
    rows = TableInputs(values, Columns(["colour", "size"], {0: pd.Index(["r", "g", "b"])}))
    changed = rows.augment(torch.tensor(rows.encode(values)), strong=True)
    assert (changed[:, 1:].count_nonzero(dim=1) == 1).all()


def test_word_counts_are_normalised_by_row_however_they_are_stored():
    counts = np.zeros((4, 20))
    counts[0, :2] = (1, 3)
    counts[1, 5] = 2
    for values in (counts, sparse.csr_array(counts)):
        encoded = TableInputs(values, guessed(values), norm="l1").encode(values)
        np.testing.assert_allclose(encoded.toarray(), counts / [[4], [2], [1], [1]])


def test_a_few_columns_keep_their_size_however_many_zeros_they_hold():
    values = np.array([0, 0, 0, 0, 0, 0, 0, 1, 0, 5.0])[:, None]
    np.testing.assert_allclose(TableInputs(values, numeric(1)).encode(values), (values - 0.6) / values.std(), rtol=1e-6)


def test_a_measurement_does_not_drown_the_words_beside_it():
    values = np.column_stack([np.linspace(30_000, 60_000, 20), np.eye(20) + np.roll(np.eye(20), 1, axis=1)])
    assert TableInputs(values, guessed(values), norm="l1").encode(values)[:, [0]].max() <= 0.5


def test_channels_come_last_in_a_row_and_first_in_a_batch():
    image = np.random.default_rng(0).random((4, 5, 3))
    image[0, 0, :2] = 0, 1
    row = image.reshape(1, -1)
    np.testing.assert_allclose(ImageInputs(row, numeric(60), (4, 5, 3)).encode(row)[0, 2], image[:, :, 2], rtol=1e-6)


def test_each_image_gets_its_own_shift_within_the_limit():
    torch.manual_seed(0)
    x = torch.zeros(200, 1, 21, 21)
    x[:, :, 10, 10] = 1
    torch.testing.assert_close(warp(x, 0, 0, 0), x)
    offsets = (warp(x, shift=0.1, distortion=0, turn=0).sum(dim=2) * torch.arange(21)).sum(dim=2) - 10
    assert 1.9 < offsets.abs().max() < 2.101


def test_a_cut_is_a_rectangle_of_at_most_the_given_side():
    x = torch.randn(50, 1, 21, 21, generator=torch.manual_seed(0))
    cut = (cut_out(x, side=0.3) != x)[:, 0]
    height = cut.any(dim=2).sum(dim=1)
    width = cut.any(dim=1).sum(dim=1)
    assert torch.equal(cut.sum(dim=(1, 2)), height * width)
    assert 3 <= height.min() < height.max() <= 7


@pytest.mark.parametrize(("height", "width"), [(28, 28), (5, 9)])
def test_the_grid_of_an_affine_map_is_that_of_torch(height, width):
    maps = torch.randn(7, 2, 3, generator=torch.Generator().manual_seed(0))
    expected = torch.nn.functional.affine_grid(maps, [7, 1, height, width], align_corners=False)
    torch.testing.assert_close(affine_grid(maps, height, width), expected)
