"""What nearly every job imports. The server that jobs are forked from imports it once."""

import gc
import os
from importlib import import_module

from fewlabel.study.running.devices import THREAD_VARIABLES
from fewlabel.study.running.machine import environment

# One level of parallelism: a job is one thread, unless it asks for more. The libraries read these when they load.
os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))

gc.disable()
# Each job imports the program that started it, which is Snakemake.
for module in ("snakemake.cli", "fewlabel.methods.base", "fewlabel.study.steps.fit"):
    import_module(module)
import_module("numba").njit(lambda: 0)()  # numba sets itself up at its first call, even to load cached code.
environment()  # Cached, so that no job lists the installed packages again.
gc.freeze()  # A collection in a job would touch, and so copy, every page of these modules.
gc.enable()
