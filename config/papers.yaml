# The reproduction of the papers, on their own benchmarks. docs/config.md explains every key.
seed: 0

experiments:
  - name: primitive
    title: Semi-supervised trees and forests for one target
    datasets: [bank_marketing, banknote_authentication, qsar_biodeg, eeg_eye_state, phishing, diabetic, adult,
      mushroom_openml, credit_g, kr_vs_kp,
      cardiotocography, wall_robot_navigation, first_order_theorem_proving, anneal, cmc, optdigits_openml,
      page_blocks_openml, segment_openml, pendigits, yeast_uci_openml,
      cal_housing, pol, elevators, stock, wind, abalone_arff, cpu_act, quake_arff, winequality_red_csv,
      winequality_white_csv]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [25, 50, 100, 200, 350, 500]
    repeats: 10
    max_rows: 3000
    published: trees

  - name: structured
    title: Semi-supervised trees and forests for structured outputs
    datasets: [wq, scpf, osales, jura, sf2_mulan, soil_quality, air, births1, households, sarcos,
      emotions, scene, yeast_mulan, birds, enron, medical, genbase, corel5k, tmc2007_500, ohsumed,
      cellcycle_fun, church_fun, derisi_fun, eisen_go, gasch1_fun, pheno_go, spo_fun, enron_hmlc, imclef07a,
      slovenian_rivers]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [50, 100, 200, 350, 500]
    repeats: 10
    max_rows: 2000
    published: trees

  - name: multi_target_classes
    title: Trees and forests for several targets with classes
    datasets: [wq_mtc, sf1_mtc, sf2_mulan_mtc, adult_mtc, bank_marketing_mtc, credit_g_mtc, cmc_mtc,
      mushroom_openml_mtc, households_mtc]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [50, 100, 200]
    repeats: 5
    max_rows: 2000

  - name: qsar
    title: "QSAR: activity on ChEMBL targets from fingerprints"
    datasets: [chembl204_ki, chembl214_ki, chembl233_ki, chembl234_ki, chembl235_ec50, chembl244_ki, chembl264_ki,
      chembl2147_ki]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [25, 50, 100, 200, 500]
    repeats: 5
    max_rows: 2000

  - name: supervision
    title: The effect of the amount of supervision, w
    datasets: [qsar_biodeg, phishing, banknote_authentication, segment_openml, pendigits, cardiotocography,
      abalone_arff, cpu_act, stock, wq, sarcos, air, emotions, yeast_mulan, birds, imclef07a, derisi_fun,
      slovenian_rivers]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [100]
    repeats: 5
    max_rows: 2000
    sweep: {parameter: supervision, values: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]}
