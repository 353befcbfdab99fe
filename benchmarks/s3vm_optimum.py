"""How often S3VM finds the best of all 256 labellings of tiny problems, with 4 labelled and 8 unlabelled rows.

PYTHONPATH=tests python benchmarks/s3vm_optimum.py
"""

import numpy as np

from fewlabel import S3VM
from labellings import best_objective, tiny_problem

N_PROBLEMS = 50

if __name__ == "__main__":
    for kernel in ("linear", "rbf"):
        ratios = []
        for X, y in map(tiny_problem, range(N_PROBLEMS)):
            model = S3VM(kernel, balance=False, scale=None).fit(X, y)
            ratios.append(model.objective_ / best_objective(X, y, kernel, model.lambda1, model.lambda2_))
        found = np.sum(np.array(ratios) < 1.01)
        print(f"{kernel}: within 1% of the optimum on {found} of {N_PROBLEMS}; at worst {max(ratios):.2f} times it")
