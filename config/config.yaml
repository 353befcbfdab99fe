# The default study: real datasets from wheels on the package index. docs/config.md explains every key.
seed: 0

experiments:
  - name: primitive
    title: Semi-supervised trees and forests for one target
    datasets: [phoneme, spambase, german, chess, kc1, hypothyroid, website_phishing, credit_data,
      segment, satimage, penbased, texture, contraceptive, marketing, page_blocks, hpc_data,
      abalone, compactiv, treasury, wizmir, airfoil, winequality_red, concrete, skillcraft]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [25, 50, 100, 200, 350, 500]
    max_rows: 2000
    params: &trees {n_estimators: 50, supervision_grid: [0, 0.25, 0.5, 0.75, 1]}
    published: trees

  - name: structured
    title: Semi-supervised trees and forests for structured outputs
    datasets: [sf2, nmes1988, budget_uk, budget_italy, tobacco, star, bdf, bfi,
      yeast, movies, stackoverflow, drugbank_atc_level1,
      drugbank_atc]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [50, 100, 200, 350, 500]
    max_rows: 2000
    params: *trees
    published: trees

  - name: multi_target_classes
    title: Trees and forests for several targets with classes
    datasets: [sf2_mtc, nmes1988_mtc, bfi_mtc, credit_data_mtc, german_mtc, mushroom_mtc, contraceptive_mtc,
      marketing_mtc]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [50, 200]
    max_rows: 2000
    params: *trees

  - name: qsar
    title: "QSAR: activity on ChEMBL targets from fingerprints"
    datasets: [chembl218_ec50, chembl231_ki, chembl238_ki, chembl2971_ki, chembl3979_ec50, chembl4005_ki]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [25, 100, 350]
    params: *trees

  - name: supervision
    title: The effect of the amount of supervision, w
    datasets: [spambase, german, segment, penbased, abalone, concrete, budget_uk, bdf, yeast, stackoverflow,
      drugbank_atc]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [100]
    max_rows: 2000
    params: {n_estimators: 50}
    sweep: {parameter: supervision, values: [0, 0.25, 0.5, 0.75, 1]}
