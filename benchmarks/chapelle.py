"""Mean error in percent on the unlabelled rows of Chapelle's 12 official splits, at 10 / 100 labels.

python benchmarks/chapelle.py [METHOD ...]
"""

import sys

import numpy as np

from fewlabel import NotApplicable
from fewlabel.data.catalogue import load_catalogue
from fewlabel.study.job import Job
from fewlabel.study.registry import load_registry
from fewlabel.study.trial import Trial

SETS = ("g241c", "g241d", "digit1", "usps", "coil", "coil2", "bci", "text")


def errors(job, method):
    try:
        scores = {(s.n_labeled, s.repeat): Trial(job, method, s).score("transductive") for s in job.data.splits}
    except NotApplicable:
        return "n/a"
    return " / ".join(f"{100 - 100 * np.mean([scores[n, r] for r in range(12)]):.2f}" for n in (10, 100))


def main(names):
    entries, registry = [load_catalogue()[f"chapelle_{name}"] for name in SETS], load_registry()
    jobs = [Job(entry.name, entry.task, entry.load()) for entry in entries]
    print("| Method |", " | ".join(SETS), "|\n" + "|---" * (len(SETS) + 1) + "|")
    for name in names:
        print(f"| {name} |", " | ".join(errors(job, registry[name]) for job in jobs), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["1-NN", "Propagation", "Harmonic", "Poisson", "Mincut", "SVM", "S3VM"])
