"""What a job's numbers depend on besides the code, the config and the data."""

import platform
from functools import cache
from importlib.metadata import distributions
from typing import Any


@cache
def environment() -> dict[str, Any]:
    """The system, and the version of every installed package, since a user's method may need any."""
    packages = {found.name: found.version for found in reversed(list(distributions())) if found.name}
    return {
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "packages": dict(sorted(packages.items())),
    }
