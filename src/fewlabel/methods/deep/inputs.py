"""How rows reach a network, and the random changes that should leave their class as it is."""

import math
from typing import Any

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import normalize
from torch import Tensor
from torch.nn import functional as F

from fewlabel.core.errors import InputError
from fewlabel.core.learning.encoding import Encoding
from fewlabel.core.learning.features import Columns

LIMIT = 100  # No input is further from 0, so that a wild value cannot overflow.


class Rows:
    """A table as z-scores and 0/1 columns.

    Twenty or more columns that are three quarters zeros are taken for word counts, however stored. They stay sparse,
    and each row is divided by its `norm`. Before that, a column that is mostly filled, and so more likely a
    measurement in a unit of its own, is shrunk into [−1, 1].
    """

    def __init__(self, values: Any, columns: Columns, norm: str = "l2") -> None:
        self.norm = norm
        is_wide = values.shape[1] >= 20 and not columns.categories
        self.are_words = is_wide and (values != 0).sum() <= math.prod(values.shape) / 4
        stored = sparse.csr_array(values) if self.are_words else _dense(values)
        self.encoding = Encoding(stored, columns.n_categories, "standard")
        widths = [1] * (values.shape[1] - len(columns.categories))
        if self.are_words:
            sizes = abs(self.encoding(values))
            is_filled = (sizes > 0).sum(axis=0) > values.shape[0] / 2
            self.scales = sparse.diags_array(1 / np.where(is_filled, sizes.max(axis=0).toarray().ravel(), 1).clip(1))
        else:
            widths += [len(kept) for kept in self.encoding.kept.values()]
        # For each input, the column that it comes from.
        self.origins = torch.as_tensor(np.repeat(np.arange(len(widths)), widths))
        self.n_columns = len(widths)

    def encode(self, values: Any) -> Any:
        """The output of `check_features` as float32."""
        encoded = self.encoding(values)
        encoded = normalize(encoded @ self.scales, self.norm) if self.are_words else encoded.clip(-LIMIT, LIMIT)
        return encoded.astype(np.float32)

    def augment(self, x: Tensor, strong: bool) -> Tensor:
        """Feature corruption: 20% of the cells, or 5% if weak, take their value from another row of the batch."""
        shape = (len(x), self.n_columns)
        corrupt = torch.rand(shape, device=x.device) < (0.2 if strong else 0.05)
        own = torch.arange(len(x), device=x.device)[:, None]
        donors = torch.where(corrupt, torch.randint(len(x), shape, device=x.device), own)
        return x.gather(0, donors[:, self.origins.to(x.device)])


class Images:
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
