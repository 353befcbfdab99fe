"""CPU time of every estimator, encoder, reader and command on each shape of input, beside the nearest peer.

    python benchmarks/sweep.py [NAME ...]

A name selects the cases that contain it, in any letter case. A cell reads "fit + predict seconds (peer's ÷ ours)".
"""

import os
import signal
import sys
import time
import warnings
from functools import cache, partial

import numpy as np
from threadpoolctl import threadpool_limits

from fewlabel import InputError, NotApplicable
from sweep_cases import CASES
from sweep_inputs import FOLDER, SHAPES

LIMIT = 15  # CPU seconds, after which a call is given up
REPEAT_BELOW = 0.05  # seconds; such a call is made twice more, and the better counts


class OutOfTime(BaseException):
    """No library catches it by mistake."""


def give_up_after(deadline, *_):
    if cpu_time() > deadline:
        raise OutOfTime


def cpu_time():
    """A command's counts once it has ended."""
    return time.process_time() + os.times().children_user + os.times().children_system


def once(call, data):
    """The seconds of a call, and of the prediction that it may return."""
    deadline = cpu_time() + LIMIT
    signal.signal(signal.SIGALRM, partial(give_up_after, deadline))
    signal.setitimer(signal.ITIMER_REAL, 1, 1)  # A timer of CPU time would make that clock coarse.
    try:
        start, predict, fitted = cpu_time(), call(data), cpu_time()
        if not callable(predict):
            return [fitted - start]
        predict()
        return [fitted - start, cpu_time() - fitted]
    except SystemError as error:  # What numba makes of an interruption.
        raise OutOfTime if cpu_time() > deadline else error from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def seconds(call, data):
    first = once(call, data)
    return first if sum(first) > REPEAT_BELOW else np.min([once(call, data), once(call, data)], axis=0)


def rounded(number):
    return np.format_float_positional(max(round(number, 3), 0.001), 2, fractional=False, trim="-")


def cell(case, data):
    if case.prepare:
        case.prepare(data)
    try:
        ours = seconds(case.ours, data)
    except (InputError, NotApplicable):
        return "refused"
    except OutOfTime:
        return f"over {LIMIT}"
    text = " + ".join(map(rounded, ours))
    if not case.peer:
        return text
    try:
        theirs = seconds(case.peer, data)
        return f"{text} ({rounded(sum(theirs) / sum(ours[: len(theirs)]))}×)"  # A peer may lack the prediction.
    except OutOfTime:
        return f"{text} (over {rounded(LIMIT / sum(ours))}×)"
    except (ImportError, TypeError, ValueError):  # The peer is not installed, or does not take this input.
        return f"{text} (–)"


def main(names):
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    os.environ["FEWLABEL_CACHE"] = FOLDER.name  # Or a second run would find its embeddings done.
    warnings.simplefilter("ignore")
    for kind, shapes in SHAPES.items():
        make = cache(kind)
        chosen = [case for case in CASES[kind] if any(name.casefold() in case.name.casefold() for name in names)]
        if chosen:
            print(f"\n| {kind.__name__.title()} | Peer | {' | '.join(shapes)} |\n{'|---' * (len(shapes) + 2)}|")
        for case in chosen:
            inputs = [make(*shape) for shape in shapes.values()]
            cell(case, inputs[0])  # Imports, and compiles or loads the kernels.
            print(f"| `{case.name}` | {case.peer_name} | {' | '.join(cell(case, d) for d in inputs)} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:] or [""])
