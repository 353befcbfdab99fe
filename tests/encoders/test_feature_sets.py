import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from rdkit.Chem import Crippen, rdMolDescriptors

from fewlabel import MoleculeEncoder, SeriesEncoder, TableEncoder
from fewlabel.core.types.series import PackedSeries
from fewlabel.encoders.descriptors import descriptors
from fewlabel.encoders.series_lengths import SHARE, STEPS_ABOVE, STEPS_BELOW, LengthPooling
from fewlabel.encoders.series_outlines import outlines

MOLECULES = ["CC(=O)Oc1ccccc1C(=O)O", "OC(=O)c1ccccc1OC(C)=O", "", "[Na+].[Cl-]", "[U]", "*C", "C[C@H](N)C(=O)O"]


def random_series(seed):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=(2, length)) for length in [30, 30, 1, *rng.integers(2, 60, 9)]]


@pytest.mark.parametrize(
    ("encoder", "cells"),
    [
        (MoleculeEncoder(), MOLECULES),
        (SeriesEncoder(128), [*random_series(0), np.nan]),
        (SeriesEncoder(128, n_components=None), [*random_series(1), np.nan]),
    ],
)
def test_further_sets_follow_the_same_embedding_and_do_not_depend_on_the_batch(encoder, cells):
    embedding = encoder.fit_transform(cells)
    (widened,) = encoder.with_all_feature_sets()
    rows = widened.fit_transform(cells)

    np.testing.assert_array_equal(rows[:, : embedding.shape[1]], embedding)
    assert rows.shape[1] == embedding.shape[1] + sum(declared.width for declared in widened.further_sets())
    assert len(widened.get_feature_names_out()) == rows.shape[1]
    assert np.isfinite(rows).all()
    assert not rows[~embedding.any(axis=1)].any()
    np.testing.assert_array_equal(np.vstack([widened.transform([cell]) for cell in cells]), rows)


def test_a_table_encoder_gives_only_the_embeddings():
    table = pd.DataFrame({"first": MOLECULES, "second": MOLECULES[::-1]})
    encoder = TableEncoder(by_column=dict.fromkeys(table, MoleculeEncoder(n_bits=8, all_feature_sets=True)))
    assert encoder.fit_transform(table).shape == (7, 16)
    assert encoder.get_feature_names_out()[[7, 8]].tolist() == ["first_7", "second_0"]
    assert len(encoder.origins_) == 16


def test_descriptors_are_those_of_rdkit_however_a_molecule_is_spelled():
    aspirin, respelled = descriptors(MOLECULES[:2])
    names = list(rdMolDescriptors.Properties().GetPropertyNames())
    assert aspirin[names.index("CrippenClogP")] == pytest.approx(Crippen.MolLogP(Chem.MolFromSmiles(MOLECULES[0])))
    assert aspirin[names.index("tpsa")] == pytest.approx(63.6)
    np.testing.assert_array_equal(aspirin, respelled)


@pytest.mark.parametrize("seed", range(3))
def test_outlines_equal_a_plain_computation(seed):
    cases = random_series(seed)
    found = outlines(PackedSeries.of(cases), n_steps=7)
    for row, case in enumerate(cases):
        values = np.repeat(case, 7, axis=1).reshape(2, 7, -1).mean(axis=2)
        np.testing.assert_allclose(found.values[row], values.ravel(), atol=1e-12)
        np.testing.assert_allclose(found.slopes[row], np.diff(values).ravel(), atol=1e-12)
        first = case[0]
        np.testing.assert_allclose(
            found.summaries[row, [0, 1, 2, 6]], [first.mean(), first.std(), min(first), max(first)]
        )


def test_each_feature_takes_the_form_that_length_does_not_change():
    rng = np.random.default_rng(0)
    lengths = rng.integers(100, 400, 200)
    steady = rng.uniform(40, 60, 200)
    shares = np.column_stack([steady / 100, steady / lengths, 1 - steady / lengths])

    pooling = LengthPooling(shares, lengths)
    assert pooling.forms.tolist() == [SHARE, STEPS_ABOVE, STEPS_BELOW]
    assert (LengthPooling(shares, np.full(200, 50)).forms == SHARE).all()
    np.testing.assert_allclose(pooling(shares, lengths)[:, 1:].T, [steady / np.median(lengths)] * 2)


def test_idle_ends_of_random_length_do_not_hide_the_number_of_beats():
    rng = np.random.default_rng(0)
    n_beats = np.tile([2, 3], 40)
    series = [np.pad(np.tile([0, 1, 3, -2, 0, 0, 0, 0], n), (20, rng.integers(20, 300))) for n in n_beats]
    rows = SeriesEncoder(512).fit_transform([case + rng.normal(0, 0.01, len(case)) for case in series])
    nearest = (rows @ rows.T).argsort()[:, -2]
    assert np.mean(n_beats[nearest] == n_beats) > 0.95
