"""Series of molecules whose activity is a sum over their scaffold and substituents."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.tables.cells import RawTable
from fewlabel.data.tables.options import TableOptions
from fewlabel.data.tables.read import to_table

TASKS = ("regression",)

_SCAFFOLDS = (
    "c1c({})cc(C(=O)N{})cc1{}",
    "c1c({})c2ccc({})cc2nc1{}",
    "C1CN({})CCC1Oc1ccc({})cc1{}",
    "c1c({})sc(S(=O)(=O)N{})c1{}",
    "c1c({})nc(N{})nc1{}",
)
_SUBSTITUENTS = ("C", "CC", "C(C)C", "OC", "CCO", "CC#N", "C(F)(F)F", "C(=O)C", "C3CC3", "c3ccccc3", "CCN(C)C", "CCl")
# A molecule is a choice of a scaffold, and of a substituent for each of its three sites.
_N_CHOICES = (len(_SCAFFOLDS), len(_SUBSTITUENTS), len(_SUBSTITUENTS), len(_SUBSTITUENTS))
_N_MOLECULES = int(np.prod(_N_CHOICES))


class Options(Settings):
    """The number of distinct molecules, and the standard deviation `noise` of their activity's Gaussian noise."""

    n_rows: Annotated[int, Field(ge=1, le=_N_MOLECULES)] = 300
    noise: Annotated[float, Field(ge=0)] = 0.3
    seed: NonNegativeInt = 0


def molecules(options: Options) -> pd.DataFrame:
    """Draw distinct molecules, as the columns `smiles` and `activity`."""
    rng = np.random.default_rng(options.seed)
    drawn = rng.choice(_N_MOLECULES, options.n_rows, replace=False)
    scaffolds, *sites = np.unravel_index(drawn, _N_CHOICES)
    substituents = np.array(sites)  # Sites × molecules.

    scaffold_effects = rng.normal(6.5, size=len(_SCAFFOLDS))
    activity = scaffold_effects[scaffolds] + rng.normal(0, options.noise, options.n_rows)
    substituent_effects = rng.normal(0, 0.4, len(_SUBSTITUENTS))
    activity += substituent_effects[substituents].sum(axis=0)

    smiles = []
    for scaffold, choices in zip(scaffolds, substituents.T, strict=True):
        groups = [_SUBSTITUENTS[choice] for choice in choices]
        smiles.append(_SCAFFOLDS[scaffold].format(*groups))
    return pd.DataFrame({"smiles": smiles, "activity": activity})


def load(options: Options, task: str | None) -> Table:
    """The molecules and their activities, by the same steps as a file of SMILES takes."""
    return to_table(RawTable(molecules(options)), TableOptions(smiles=["smiles"]), "regression")
