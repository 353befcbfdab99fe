"""How rows reach a network, and the random changes that should leave their class as it is."""

import math
from typing import Any

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import normalize
from torch import Tensor
from torch.nn import functional as F

from fewlabel.columns.features import Columns
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.errors import InputError

LIMIT = 100  # No pixel is further from 0, so that a wild value cannot overflow.


class TableInputs:
    """A table as `TableEncoder`'s z-scores. Word counts are sparse, and each of their rows is divided by its `norm`."""

    def __init__(self, values: Any, columns: Columns, norm: str = "l2") -> None:
        self.norm = norm
        self.encoder = TableEncoder("standard").fit_checked(values, columns)
        self.used = self.encoder.origins_ >= 0  # A network needs no mark for an empty row.
        sources, origins = np.unique(self.encoder.origins_[self.used], return_inverse=True)
        # For each input, the column that it comes from.
        self.origins, self.n_columns = torch.as_tensor(origins), len(sources)

    def encode(self, values: Any) -> Any:
        """The output of `check_features` as float32."""
        encoded = self.encoder.encode(values)
        encoded = normalize(sparse.csr_array(encoded)[:, self.used], self.norm) if self.encoder.are_counts_ else encoded
        return encoded.astype(np.float32)

    def augment(self, x: Tensor, strong: bool) -> Tensor:
        """Feature corruption: 20% of the cells, or 5% if weak, take their value from another row of the batch."""
        shape = (len(x), self.n_columns)
        corrupt = torch.rand(shape, device=x.device) < (0.2 if strong else 0.05)
        own = torch.arange(len(x), device=x.device)[:, None]
        donors = torch.where(corrupt, torch.randint(len(x), shape, device=x.device), own)
        return x.gather(0, donors[:, self.origins.to(x.device, non_blocking=True)])


class ImageInputs:
    """Rows of pixels as images × channels × height × width, scaled to [0, 1] as a whole."""

    def __init__(self, values: Any, columns: Columns, shape: tuple[int, ...]) -> None:
        if len(shape) not in (2, 3) or min(shape[:2]) < 4:
            raise InputError(f"image_shape must be (height, width) or (height, width, channels), from 4 × 4: {shape}")
        if math.prod(shape) != values.shape[1]:
            raise InputError(f"images of shape {shape} have {math.prod(shape)} values, but X has {values.shape[1]}")
        for j in columns.categories:
            raise InputError(f"column {columns.names[j]!r} holds categories, so it is no pixel")
        self.shape = (*shape, 1)[:3]
        pixels = _dense(values)
        self.low = np.nanmin(pixels)
        self.spread = np.nanmax(pixels) - self.low or 1.0
        self.mean = np.nanmean(pixels)

    def encode(self, values: Any) -> np.ndarray:
        """The output of `check_features` as float32 images. A missing pixel gets the mean of all."""
        pixels = (np.nan_to_num(_dense(values), nan=self.mean) - self.low) / self.spread
        return pixels.clip(-LIMIT, LIMIT).astype(np.float32).reshape(-1, *self.shape).transpose(0, 3, 1, 2)

    def augment(self, x: Tensor, strong: bool) -> Tensor:
        """Each image gets its own small shift; or, if strong, its own affine map and a square cut out. No flips."""
        if not strong:
            return warp(x, shift=0.07, distortion=0, turn=0)
        return cut_out(warp(x, shift=0.1, distortion=0.2, turn=0.25), side=0.3)


def warp(x: Tensor, shift: float, distortion: float, turn: float) -> Tensor:
    """Move each image by up to a share `shift` of its side, stretch and shear it, and `turn` it (in radians)."""
    noise = 2 * torch.rand(len(x), 2, 3, device=x.device) - 1
    angle = turn * (2 * torch.rand(len(x), device=x.device) - 1)
    rotation = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], dim=1).view(-1, 2, 2)
    # The grid runs from −1 to 1, so a side is 2 long.
    maps = torch.cat([rotation + distortion * noise[..., :2], 2 * shift * noise[..., 2:]], dim=2)
    return F.grid_sample(x, affine_grid(maps, *x.shape[2:]), padding_mode="border", align_corners=False)


def affine_grid(maps: Tensor, height: int, width: int) -> Tensor:
    """Where each 2 × 3 map takes the centre of each pixel. Quicker on a CPU than torch's."""
    down, across = (torch.linspace(-1, 1, n, device=maps.device) * (n - 1) / n for n in (height, width))
    by_column, by_row, offset = maps[..., None, None].unbind(2)
    return (by_column * across + by_row * down[:, None] + offset).permute(0, 2, 3, 1)


def cut_out(x: Tensor, side: float) -> Tensor:
    """Fill a random square, a share `side` of the image wide, with the image's mean."""
    rows, columns = (
        (torch.linspace(0, 1, n, device=x.device) - torch.rand(len(x), 1, device=x.device)).abs() < side / 2
        for n in x.shape[2:]
    )
    return torch.where(rows[:, None, :, None] & columns[:, None, None, :], x.mean(dim=(2, 3), keepdim=True), x)


def as_tensor(encoded: Any, device: torch.device) -> Tensor:
    """Some encoded rows, dense and on the device."""
    return torch.as_tensor(_dense(encoded), device=device)


def _dense(values: Any) -> np.ndarray:
    return values.toarray() if sparse.issparse(values) else values
