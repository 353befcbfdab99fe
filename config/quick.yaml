# Every rule and method on small data, with no network. Its numbers show only that the code runs.
seed: 0

experiments:
  - name: primitive
    title: Semi-supervised trees and forests for one target
    datasets: [breast_cancer, digits, diabetes, sim_qsar]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [25, 50]
    repeats: 2
    max_rows: 500
    params: &trees {n_estimators: 20, supervision_grid: [0, 0.5, 1]}
    published: trees

  - name: structured
    title: Semi-supervised trees and forests for structured outputs
    datasets: [sim_mtr, sim_mtc, sim_mlc, sim_hmlc_dag]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [50]
    repeats: 2
    params: *trees

  - name: supervision
    title: The effect of the amount of supervision, w
    datasets: [digits]
    methods: [SSL-PCT]
    n_labeled: [50]
    repeats: 2
    max_rows: 500
    sweep: {parameter: supervision, values: [0, 0.5, 1]}
