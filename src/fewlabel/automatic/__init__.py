"""The automatic learners: a stacker of ordinary estimators, and diagnostics of its out-of-fold predictions.

    typed columns → feature_sets → candidates → stack → diagnostics → records → wording

`stacker` and `ranker` hold the estimators that run the first steps, and `auto` those that run all of them.
"""
