"""CPU seconds of one query for 20 rows of a raw table of 200,000 × 20, beside scikit-learn's forest on the same rows.

python -m benchmarks.speed.query
"""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from benchmarks.common import cpu_seconds
from fewlabel import query

N_ROWS = 200_000
N_LABELS = 200
N_PICKS = 20


def main() -> None:
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(N_ROWS, 18))).add_prefix("x").mask(rng.random((N_ROWS, 18)) < 0.05)
    X = numbers.assign(a=rng.choice(list("uvw"), N_ROWS), b=rng.choice(list("pq"), N_ROWS))
    amounts = numbers[["x0", "x1"]].sum(axis=1).where(X.index < N_LABELS)
    classes = pd.Series(np.where(amounts > 0, "yes", "no")).where(amounts.notna())
    query(X[:300], classes[:300], 1)  # Loads the compiled trees.

    forest = RandomForestClassifier(random_state=0)
    yardstick = cpu_seconds(lambda: forest.fit(numbers[:N_LABELS], classes[:N_LABELS]).predict_proba(numbers))
    print(f"scikit-learn's forest, fit and predict_proba on the numeric columns: {yardstick:.1f} s")

    cases = {strategy: (classes, strategy) for strategy in ("margin", "committee", "diverse", "core_set")}
    cases["numbers"] = (amounts, "margin")
    cases["no label"] = (None, "margin")
    for name, (y, strategy) in cases.items():
        seconds = cpu_seconds(query, X, y, N_PICKS, strategy, random_state=0)
        print(f"{name}: {seconds:.1f} s, {seconds / yardstick:.1f} times that")


if __name__ == "__main__":
    main()
