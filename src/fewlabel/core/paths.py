"""Where the shipped workflow and configs lie."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries them inside the package; a checkout keeps them at its root.
ROOT = _PACKAGE if (_PACKAGE / "Snakefile").exists() else _PACKAGE.parents[1]
CONFIG = ROOT / "config"
