"""Semi-supervised predictive clustering trees (PCTs) and forests, as in Ceci's lecture.

For a set of rows E, let u be the variance (for a nominal column, the Gini index) of a column's known values in E,
divided by that of the training set. A node takes the test with the largest fall h in the impurity I:

    I(E) = w · mean of u over the targets  +  (1 − w) · mean of σ · u over the features
    h    = I(E) − Σ over the children (n(child) / n(E)) · I(child)

n(E) is the weight of the rows, labelled or not. w is `supervision`, and σ is 1 or a feature's importance.
docs/trees.md says which further choices are those of the authors' program, CLUS+, and which are ours.

A *test* is a node's split, such as `value > threshold`, and its two children are the *yes* and the *no* side.

The modules, from the outside in:

    tree, forest, base            the estimators; tuning chooses w, and bagging draws a forest's samples
    training                      prepares the rows: columns sorts them for the tests, scaling turns I into a plain sum
    grower                        grows the nodes top-down; partition holds their rows, prototypes their predictions
    search                        finds the best test on one column, through numeric_tests or nominal_tests
    target_term, impurity         the formulas of I and h
    sums, centring, sweeps        the running sums that those formulas read
    nodes, rules                  the grown tree
    shrinkage, pruning            two ways to keep it from following noise

From the grower inwards the code is compiled by numba. It allocates nothing, so it fills arrays that it is given. It
indexes with unsigned numbers (`span`, `np.uint64`), which spares the check for a negative index. Where a comment says
"branch-free", a truth value is added as 0 or 1, because the processor could not predict an `if` there.
"""
