"""Random batches of rows."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from fewlabel.methods.deep.inputs import as_tensor

MAX_RESIDENT_BYTES = 2**31


class Sampler:
    """Draws rows with replacement, on the device. Sparse rows, or over 2 GB, stay in main memory until drawn."""

    def __init__(self, encoded: Any, codes: np.ndarray, device: torch.device) -> None:
        is_resident = not sparse.issparse(encoded) and encoded.nbytes <= MAX_RESIDENT_BYTES
        self.device, self.home = device, device if is_resident else torch.device("cpu")
        self.encoded = encoded if sparse.issparse(encoded) else as_tensor(encoded, self.home)
        known = np.flatnonzero(~np.isnan(codes))
        self.known, self.classes = as_tensor(known, self.home), as_tensor(codes[known].astype(np.int64), self.home)

    def labeled(self, n: int) -> tuple[Tensor, Tensor]:
        """Labelled rows, and their classes."""
        drawn = torch.randint(len(self.known), (n,), device=self.home)
        return self._take(self.known[drawn]), self.classes[drawn].to(self.device)

    def rows(self, n: int) -> Tensor:
        """Any rows, labelled or not, without their classes."""
        return self._take(torch.randint(self.encoded.shape[0], (n,), device=self.home))

    def _take(self, rows: Tensor) -> Tensor:
        return as_tensor(self.encoded[rows.numpy() if sparse.issparse(self.encoded) else rows], self.device)
