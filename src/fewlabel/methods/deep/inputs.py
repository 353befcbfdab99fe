"""How rows reach a network, and the random changes that should leave their class as it is."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import normalize
from torch import Tensor
from torch.nn import functional as F

from fewlabel.columns.features import Columns
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.errors import InputError
from fewlabel.core.learning.inputs import as_dense
from fewlabel.core.typing import Matrix

# No scaled pixel is further from 0, so that a wild value cannot overflow.
MAX_PIXEL = 100
# The share of a table's cells that an augmentation replaces.
WEAK_CORRUPTION = 0.05
STRONG_CORRUPTION = 0.2
# The largest changes that an augmentation makes to an image, in the units of `warp` and `cut_out`. They were chosen on
# digits.
WEAK_SHIFT = 0.07
STRONG_SHIFT = 0.1
STRONG_DISTORTION = 0.2
STRONG_TURN = 0.25
CUT_OUT_SIDE = 0.3


class TableInputs:
    """Encodes and augments a table, as z-scores. Word counts stay sparse, and each row is divided by its `norm`."""

    def __init__(self, values: Matrix, columns: Columns, norm: str = "l2") -> None:
        self.norm = norm
        self.encoder = TableEncoder("standard").fit_checked(values, columns)
        self.used = self.encoder.origins_ >= 0  # A network needs no mark for an empty row.

        # For each input, the column that it comes from.
        source_columns, origins = np.unique(self.encoder.origins_[self.used], return_inverse=True)
        self.origins = torch.as_tensor(origins)
        self.n_columns = len(source_columns)

    def encode(self, values: Matrix) -> Matrix:
        """Turn the output of `check_features` into the network's inputs, as float32."""
        encoded = self.encoder.encode(values)
        if self.encoder.are_counts_:
            encoded = normalize(sparse.csr_array(encoded)[:, self.used], self.norm)
        return encoded.astype(np.float32)

    def augment(self, x: Tensor, strong: bool) -> Tensor:
        """Corrupt features: a random share of the cells take their value from another row of the batch."""
        shape = (len(x), self.n_columns)
        is_corrupted = torch.rand(shape, device=x.device) < (STRONG_CORRUPTION if strong else WEAK_CORRUPTION)
        same_row = torch.arange(len(x), device=x.device)[:, None]
        random_row = torch.randint(len(x), shape, device=x.device)
        donors = torch.where(is_corrupted, random_row, same_row)

        # The inputs that encode one column have the same donor, so a category stays one category.
        return x.gather(0, donors[:, self.origins.to(x.device, non_blocking=True)])


class ImageInputs:
    """Encodes and augments rows of pixels, as images × channels × height × width, scaled to [0, 1] as a whole."""

    def __init__(self, values: Matrix, columns: Columns, shape: tuple[int, ...]) -> None:
        if len(shape) not in (2, 3) or min(shape[:2]) < 4:
            raise InputError(f"image_shape must be (height, width) or (height, width, channels), from 4 × 4: {shape}")
        if math.prod(shape) != values.shape[1]:
            raise InputError(f"images of shape {shape} have {math.prod(shape)} values, but X has {values.shape[1]}")
        if columns.categories:
            first = next(iter(columns.categories))
            raise InputError(f"column {columns.names[first]!r} holds categories, so it is no pixel")

        self.shape = with_channels(shape)
        pixels = as_dense(values)
        self.mean = np.nanmean(pixels)
        self.low = np.nanmin(pixels)
        self.spread = np.nanmax(pixels) - self.low
        if self.spread == 0:
            self.spread = 1.0

    def encode(self, values: Matrix) -> np.ndarray:
        """Turn the output of `check_features` into float32 images. A missing pixel gets the mean of all."""
        pixels = (np.nan_to_num(as_dense(values), nan=self.mean) - self.low) / self.spread
        pixels = pixels.clip(-MAX_PIXEL, MAX_PIXEL).astype(np.float32)
        return pixels.reshape(-1, *self.shape).transpose(0, 3, 1, 2)

    def augment(self, x: Tensor, strong: bool) -> Tensor:
        """Shift each image a little; or, if strong, give it a random affine map and cut out a square. No flips."""
        if not strong:
            return warp(x, shift=WEAK_SHIFT, distortion=0, turn=0)
        warped = warp(x, shift=STRONG_SHIFT, distortion=STRONG_DISTORTION, turn=STRONG_TURN)
        return cut_out(warped, side=CUT_OUT_SIDE)


def with_channels(shape: Sequence[int]) -> tuple[int, ...]:
    """Complete an image's shape to (height, width, channels). Without channels it has one."""
    return (*shape, 1)[:3]


def warp(x: Tensor, shift: float, distortion: float, turn: float) -> Tensor:
    """Move each image by up to a share `shift` of its side, stretch and shear it, and `turn` it (in radians)."""
    noise = 2 * torch.rand(len(x), 2, 3, device=x.device) - 1
    angle = turn * (2 * torch.rand(len(x), device=x.device) - 1)
    rotation = torch.stack([angle.cos(), -angle.sin(), angle.sin(), angle.cos()], dim=1).view(-1, 2, 2)
    # The grid runs from −1 to 1, so a side is 2 long.
    maps = torch.cat([rotation + distortion * noise[..., :2], 2 * shift * noise[..., 2:]], dim=2)
    return F.grid_sample(x, affine_grid(maps, *x.shape[2:]), padding_mode="border", align_corners=False)


def affine_grid(maps: Tensor, height: int, width: int) -> Tensor:
    """Compute where each 2 × 3 map takes the centre of each pixel. Quicker on a CPU than torch's."""
    down = torch.linspace(-1, 1, height, device=maps.device) * (height - 1) / height
    across = torch.linspace(-1, 1, width, device=maps.device) * (width - 1) / width
    by_column, by_row, offset = maps[..., None, None].unbind(2)
    return (by_column * across + by_row * down[:, None] + offset).permute(0, 2, 3, 1)


def cut_out(x: Tensor, side: float) -> Tensor:
    """Fill a random square, a share `side` of the image wide, with the image's mean."""

    def random_band(n_pixels: int) -> Tensor:
        """For each image, mark the pixels of one axis that lie near a random centre."""
        centres = torch.rand(len(x), 1, device=x.device)
        return (torch.linspace(0, 1, n_pixels, device=x.device) - centres).abs() < side / 2

    rows = random_band(x.shape[2])
    columns = random_band(x.shape[3])
    in_square = rows[:, None, :, None] & columns[:, None, None, :]
    return torch.where(in_square, x.mean(dim=(2, 3), keepdim=True), x)


def as_tensor(encoded: Matrix | Tensor, device: torch.device) -> Tensor:
    """Turn encoded rows into a dense tensor on the device."""
    if isinstance(encoded, Tensor):
        return encoded.to(device)
    return torch.as_tensor(as_dense(encoded), device=device)
