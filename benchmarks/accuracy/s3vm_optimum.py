"""How often S3VM finds the best of all 256 labellings of tiny problems, with 4 labelled and 8 unlabelled rows.

PYTHONPATH=tests python -m benchmarks.accuracy.s3vm_optimum
"""

import numpy as np

from fewlabel import S3VM
from labellings import best_objective, tiny_problem

N_PROBLEMS = 50


def main():
    for kernel in ("linear", "rbf"):
        ratios = []
        for X, y in map(tiny_problem, range(N_PROBLEMS)):
            model = S3VM(kernel, balance=False, scale=None).fit(X, y)
            ratios.append(model.objective_ / best_objective(X, y, kernel, model.lambda1, model.lambda2_))
        n_optimal = np.sum(np.array(ratios) < 1.01)
        worst = max(ratios)
        print(f"{kernel}: within 1% of the optimum on {n_optimal} of {N_PROBLEMS}; at worst {worst:.2f} times it")


if __name__ == "__main__":
    main()
