"""Random batches of rows."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from fewlabel.methods.deep.inputs import as_tensor


class Sampler:
    """Draws rows with replacement. They stay in main memory, and sparse, until they are drawn."""

    def __init__(self, encoded: Any, codes: np.ndarray, device: torch.device) -> None:
        self.encoded, self.codes, self.device = encoded, codes, device
        self.known = np.flatnonzero(~np.isnan(codes))

    def labeled(self, n: int) -> tuple[Tensor, Tensor]:
        """Labelled rows, and their classes."""
        rows = self.known[torch.randint(len(self.known), (n,)).numpy()]
        return as_tensor(self.encoded[rows], self.device), as_tensor(self.codes[rows].astype(np.int64), self.device)

    def rows(self, n: int) -> Tensor:
        """Any rows, labelled or not, without their classes."""
        return as_tensor(self.encoded[torch.randint(len(self.codes), (n,)).numpy()], self.device)
