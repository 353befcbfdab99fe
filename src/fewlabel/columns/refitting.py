"""Fits a table's encoders again on some of its rows, so that the other rows are new to them.

Only encoders that learn from their rows are concerned, such as n-grams and the projection of series. The columns keep
the types that the whole table gave them.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.base import clone

from fewlabel.columns.features import Columns, encoder_input
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.typing import Matrix, MatrixLike, Transformer

# What each encoder that learns takes, by its position in `Columns.embedders`.
EncoderInputs = dict[int, MatrixLike]


def learns_from_rows(encoder: Transformer) -> bool:
    """Whether a row's encoding depends on the other rows of `fit`. Another package's transformer is taken to learn."""
    return getattr(encoder, "learns_from_rows", True)


def learnt_inputs(columns: Columns, X: MatrixLike, rows: np.ndarray | None = None) -> EncoderInputs:
    """What the encoders that learn take from some `rows` of `X`, by default all. It is empty if none learns."""
    learning = {at: position for at, (position, encoder) in enumerate(columns.embedders) if learns_from_rows(encoder)}
    if learning and rows is not None:
        X = take_rows(X, rows)
    return {at: encoder_input(columns, X, position) for at, position in learning.items()}


class RefittedEncoders:
    """Clones of the encoders that learn, fitted on `inputs` alone.

    `values` are the checked values of the same rows. Afterwards `fitted_values` are those rows as the clones encode
    them, and `columns` describes the result. A transformer that needs more rows raises its `ValueError`.
    """

    def __init__(self, columns: Columns, values: Matrix, inputs: EncoderInputs) -> None:
        self.original = columns
        self.encoders = {at: clone(columns.embedders[at][1]) for at in inputs}
        outputs = {at: encoder.fit_transform(inputs[at]) for at, encoder in self.encoders.items()}
        self.fitted_values = self._replace_outputs(values, outputs)

        embedders = [(position, self.encoders.get(at, old)) for at, (position, old) in enumerate(columns.embedders)]
        if columns.blocks:
            sources = [columns.names[block.start] for block in columns.blocks]
            columns = columns.with_outputs(sources, embedders, self._outputs(values, outputs))
        else:  # The table is the output of one transformer, whose columns need not be the earlier ones.
            names = [columns.names[0]] * self.fitted_values.shape[1]
            columns = replace(columns, names=names, embedders=embedders, coding=replace(columns.coding, dummies=()))
        self.columns = replace(columns, bounds=None)

    def transform(self, values: Matrix, inputs: EncoderInputs) -> Matrix:
        """The checked `values` of any rows, with what the clones make of their `inputs` in place of the old output."""
        outputs = {at: encoder.transform(inputs[at]) for at, encoder in self.encoders.items()}
        return self._replace_outputs(values, outputs)

    def _replace_outputs(self, values: Matrix, outputs: EncoderInputs) -> Matrix:
        """Put the new `outputs` of encoders in place of their old ones in `values`."""
        if not self.original.blocks:
            output = outputs[0]
            return sparse.csr_array(output, dtype=float) if sparse.issparse(output) else np.asarray(output, float)
        return np.hstack([values[:, : self.original.n_plain], *self._outputs(values, outputs)])

    def _outputs(self, values: Matrix, new_outputs: EncoderInputs) -> list[np.ndarray]:
        """Each encoder's output: the new one if there is one, and else that in `values`."""
        outputs = [new_outputs.get(at, values[:, features]) for at, features in enumerate(self.original.outputs)]
        return [output.toarray() if sparse.issparse(output) else np.asarray(output, float) for output in outputs]
