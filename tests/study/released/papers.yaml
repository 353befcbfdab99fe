# The reproduction of the papers, on their own benchmarks. docs/config.md explains every key.
seed: 0

experiments:
  - name: primitive
    kind: tuning_rules
    title: Semi-supervised trees and forests for one target
    subject: Tables
    datasets: [bank_marketing, banknote_authentication, qsar_biodeg, eeg_eye_state, phishing, diabetic, adult,
      mushroom_openml, credit_g, kr_vs_kp,
      cardiotocography, wall_robot_navigation, first_order_theorem_proving, anneal, cmc, optdigits_openml,
      page_blocks_openml, segment_openml, pendigits, yeast_uci_openml,
      cal_housing, pol, elevators, stock, wind, abalone_arff, cpu_act, quake_arff, winequality_red_csv,
      winequality_white_csv]
    methods: [SSL-PCT, SSL-PCT-lowest, SSL-RF, SSL-RF-lowest]
    n_labeled: [25, 50, 100, 200, 350, 500]
    repeats: 10
    max_rows: 3000
    published: trees

  - name: structured
    slow: true
    kind: tuning_rules
    title: Semi-supervised trees and forests for structured outputs
    subject: Tables
    datasets: &structured [wq, scpf, osales, jura, sf2_mulan, soil_quality, air, births1, households, sarcos,
      emotions, scene, yeast_mulan, birds, enron, medical, genbase, corel5k, tmc2007_500, ohsumed,
      cellcycle_fun, church_fun, derisi_fun, eisen_go, gasch1_fun, pheno_go, spo_fun, enron_hmlc, imclef07a,
      slovenian_rivers]
    methods: [SSL-PCT, SSL-PCT-lowest, SSL-RF, SSL-RF-lowest]
    n_labeled: [50, 100, 200, 350, 500]
    repeats: 10
    max_rows: 2000
    published: trees

  - name: unpruned
    title: The same trees unpruned, since for numbers and label sets pruning cuts back the twin more
    subject: Tables
    datasets: *structured
    methods: [SSL-PCT-unpruned]
    n_labeled: [50, 200]
    repeats: 5
    max_rows: 2000
    views: [wilcoxon, summary]

  - name: multi_target_classes
    title: Trees and forests for several targets with classes
    subject: Tables
    datasets: [wq_mtc, sf1_mtc, sf2_mulan_mtc, adult_mtc, bank_marketing_mtc, credit_g_mtc, cmc_mtc,
      mushroom_openml_mtc, households_mtc]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [50, 100, 200]
    repeats: 5
    max_rows: 2000

  - name: qsar
    title: "QSAR: activity on ChEMBL targets from fingerprints"
    subject: Molecules
    datasets: [chembl204_ki, chembl214_ki, chembl233_ki, chembl234_ki, chembl235_ec50, chembl244_ki, chembl264_ki,
      chembl2147_ki]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [25, 50, 100, 200, 500]
    repeats: 5
    max_rows: 2000

  - name: supervision
    title: The effect of the amount of supervision, w
    subject: Tables
    datasets: [qsar_biodeg, phishing, banknote_authentication, segment_openml, pendigits, cardiotocography,
      abalone_arff, cpu_act, stock, wq, sarcos, air, emotions, yeast_mulan, birds, imclef07a, derisi_fun,
      slovenian_rivers]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [100]
    repeats: 5
    max_rows: 2000
    sweep: {parameter: supervision, values: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]}

  # The classic and graph families
  - name: families
    title: The families against each other
    subject: Tables
    datasets: [bank_marketing, banknote_authentication, qsar_biodeg, eeg_eye_state, phishing, diabetic, adult, credit_g, kr_vs_kp,
               spambase_openml, cardiotocography, wall_robot_navigation, first_order_theorem_proving, soybean, anneal, cmc,
               optdigits_openml, page_blocks_openml, segment_openml, pendigits]
    methods: [Self-training, Propagate-then-train, Gaussians-EM, Cluster-then-label, S3VM, Linear-S3VM, Propagation, Harmonic,
              Poisson, Mincut, SSL-RF]
    n_labeled: [25, 100]
    repeats: 5
    max_rows: 1500
    views: [ranks, wilcoxon, wins, summary]

  - name: chapelle
    title: The Chapelle benchmark, on its 12 splits
    subject: Tables
    datasets: [chapelle_g241c, chapelle_g241d, chapelle_digit1, chapelle_usps, chapelle_coil, chapelle_coil2, chapelle_bci, chapelle_text]
    methods: [1-NN, Self-training, Gaussians-EM, Cluster-then-label, S3VM, Linear-S3VM, Propagation, Harmonic, Poisson, Mincut]
    draw: official
    n_labeled: [10, 100]
    repeats: 12
    settings: [transductive]
    views: [wins, summary]

  - name: text
    title: Naive Bayes by EM and the linear S3VM, on sparse text
    subject: Sparse text
    datasets: [chapelle_text]
    methods: [NB-EM, Linear-S3VM]
    n_labeled: [10, 30, 100, 300]
    repeats: 10
    views: [learning_curves, summary]

  - name: forms
    title: The complete graph beside the sparse one, and the three estimates of a mixture
    subject: Tables
    datasets: [cardiotocography, wall_robot_navigation, first_order_theorem_proving, optdigits_openml, page_blocks_openml,
               segment_openml, pendigits, cmc]
    methods: [Propagation, Propagation-complete, Gaussians-EM, Gaussians-ML-EM, Gaussians-Bayes-EM]
    n_labeled: [25, 100]
    repeats: 5
    max_rows: 1000
    views: [wilcoxon, summary]

  - name: self_training_forests
    title: Self-training forests and the harmonic function, for several numbers
    subject: Tables
    datasets: [wq, scpf, jura, sf2_mulan, atp1d, oes10, soil_quality, sarcos]
    methods: [ST-variance, ST-proximity, Harmonic]
    n_labeled: [50, 100]
    repeats: 10
    max_rows: 1500
    views: [wilcoxon, summary]

  - name: harmonic_label_sets
    title: The harmonic function on label sets
    subject: Tables
    datasets: [emotions, scene, yeast_mulan, birds, enron, medical]
    methods: [Harmonic]
    n_labeled: [50, 200]
    repeats: 5
    views: [wilcoxon, summary]

  - {name: pictures, title: When unlabelled rows help and when they hurt, kind: pictures, datasets: [scenes], repeats: 10}

  # Active learning and weak supervision
  - name: threshold
    title: Learning a threshold
    kind: threshold
    datasets: [sim_thresholds]

  - name: queries
    title: Active learning against random queries
    kind: queries
    datasets: [bank_marketing, banknote_authentication, qsar_biodeg, eeg_eye_state, diabetic, adult,
               cardiotocography, wall_robot_navigation, first_order_theorem_proving, anneal, pendigits, segment_openml]
    methods: [RF]
    params: {min_samples_leaf: 1}
    strategies: [margin, least_confidence, entropy, committee, core_set, diverse, stream]
    repeats: 5
    max_rows: 2000

  - name: queries_numbers
    title: Active learning for one or several numbers
    kind: queries
    datasets: [cal_housing, elevators, stock, wind, cpu_act, wq, jura, sarcos]
    methods: [RF]
    params: {min_samples_leaf: 1}
    strategies: [diverse, variance, core_set]
    repeats: 10
    max_rows: 1500

  - name: queries_linear
    title: Active learning by the margin of a linear classifier
    kind: queries
    datasets: [banknote_authentication, qsar_biodeg, diabetic, phishing, cardiotocography, wall_robot_navigation, pendigits,
               segment_openml]
    methods: [Logistic]
    repeats: 5
    max_rows: 1500

  - name: queries_semi_supervised
    title: Active learning with a semi-supervised learner
    kind: queries
    datasets: [banknote_authentication, qsar_biodeg, diabetic, cardiotocography, wall_robot_navigation, pendigits,
               segment_openml, optdigits_openml]
    methods: [Harmonic]
    repeats: 10
    max_rows: 1500

  - name: weak_labels
    title: Labels from ten real vote matrices
    kind: weak_labels
    datasets: [wrench_youtube, wrench_sms, wrench_trec, wrench_semeval, wrench_chemprot,
               crowd_bluebird, crowd_rte, crowd_dog, crowd_web, crowd_trec]
    methods: [MajorityVote, DawidSkene, LabelModel]
    test_fraction: 0
    repeats: 1

  - name: weak_end_models
    title: Classifiers trained on weak labels
    kind: weak_labels
    datasets: [wrench_youtube, wrench_sms, wrench_trec, wrench_semeval, wrench_chemprot, cardiotocography,
               spambase_openml, pendigits]
    methods: [MajorityVote, DawidSkene, LabelModel]
    repeats: 3
    max_rows: 5000

  # Graph networks and deep learning
  - name: gcn_planetoid
    title: Graph convolution on the Planetoid splits, without their validation labels
    subject: Networks
    datasets: [cora_planetoid, citeseer_planetoid, pubmed_planetoid]
    methods: [GCN, Harmonic]
    draw: official
    n_labeled: []
    repeats: 10
    settings: [transductive]
    views: [wilcoxon, summary]
    published: gcn

  - name: gcn_within
    title: Graph convolution within a network, beside propagation
    subject: Networks
    datasets: [cora, citeseer, pubmed, twitch_en, twitch_pt, actor, webkb_wisconsin, us_counties]
    methods: [GCN, Harmonic]
    n_labeled: [50, 150, 500]
    repeats: 5
    test_fraction: 0
    settings: [transductive]
    views: [wilcoxon, learning_curves, summary]

  - name: gcn_label_sets
    title: Graph convolution on a network with label sets and no features
    subject: Networks
    datasets: [blogcatalog3]
    methods: [GCN, Harmonic]
    n_labeled: [300, 1000, 3000]
    repeats: 3
    test_fraction: 0
    settings: [transductive]
    views: [wilcoxon, learning_curves, summary]

  - name: gcn_across
    title: Graph convolution across networks
    subject: Networks
    datasets: [twitch_de_to_en, twitch_es_to_fr, twitch_pt_to_ru, webkb_to_cornell, webkb_to_texas, webkb_to_wisconsin]
    methods: [GCN, Harmonic]
    draw: official
    n_labeled: []
    repeats: 3
    settings: [inductive]
    views: [wilcoxon, summary]

  - name: deep_images
    title: Deep semi-supervised learning on MNIST and USPS, with 800 steps for the default 1,500
    subject: Images
    slow: true
    datasets: [mnist, usps]
    methods: [Pseudo-label, UDA, Mean-Teacher, VAT, FixMatch, VAE, Three-stage]
    params: {steps: 800}
    n_labeled: [30, 100]
    draw: per_class
    max_rows: 20000
    repeats: 2
    settings: [inductive]
    views: [wilcoxon, learning_curves, summary]

  - name: deep_embedding
    title: What unlabelled images do to the embedding
    subject: Images
    slow: true
    kind: embedding
    datasets: [mnist, usps]
    methods: [Mean-Teacher]
    draw: per_class
    max_rows: 20000
    n_points: 1500

  - name: deep_tables
    title: Deep semi-supervised learning on tables
    subject: Tables
    datasets: [chapelle_usps, spambase, phishing, qsar_biodeg, diabetic, banknote_authentication,
               segment, satimage, pendigits, texture, wall_robot_navigation, cardiotocography]
    methods: [Pseudo-label, UDA, Mean-Teacher, VAT, FixMatch, VAE, Three-stage, GCN]
    n_labeled: [100]
    max_rows: 5000
    repeats: 2
    settings: [inductive]
    views: [wilcoxon, summary]

  # Network systems
  - name: autocorrelation
    title: Autocorrelation in networks and in space
    kind: autocorrelation
    datasets: [cora, citeseer, blogcatalog, actor, webkb_wisconsin, us_counties, georgia]
    places:
      georgia: {columns: [X, Y]}

  - name: genere
    title: Gene network reconstruction
    kind: gene_network
    datasets: [dream4_1, dream4_2, dream4_3, dream4_4, dream4_5, syntren_ecoli_100, syntren_ecoli_300,
               syntren_yeast_100, syntren_yeast_300, syntren_sam_0, syntren_sam_1, syntren_sam_2]
    methods: [GENERE, GENERE-1VI, Borda, TopK, Base-method]

  - name: sairus
    title: Classifying users by content, links and place
    subject: Social networks
    kind: node_classification
    datasets: [sim_social, blogcatalog, flickr, sinanet, tolokers, twitch_pt]
    methods: [SAIRUS, Joined-views-RF]
    n_labeled: [200]
    repeats: 10

  - name: henpc
    title: Node classification in heterogeneous networks, official splits
    subject: Heterogeneous networks
    kind: node_classification
    datasets: [acm, aminer]
    methods: [HENPC, Logistic-attributes, Logistic-links]
    draw: official
    n_labeled: [60, 120, 180, 80, 160, 240]  # 20, 40 and 60 a class
    repeats: 3

  - name: henpc_imdb
    title: Node classification in a network of films
    subject: Heterogeneous networks
    kind: node_classification
    datasets: [imdb]
    methods: [HENPC, Logistic-attributes, Logistic-links]
    n_labeled: [180]
    repeats: 5

  - name: lp_hclus
    title: Link prediction in heterogeneous networks
    kind: link_prediction
    datasets: [hmdd, lncrna]
    methods: [LP-HCLUS, HOCCLUS2-style, NoLP, ncPred, Degree]
    repeats: 10

  # Relational data
  - name: relational_w
    kind: supervision_table
    title: Carcinogenesis, relational trees at each w
    datasets: [carcinogenesis]
    methods: [SSL-Rel-tree]
    n_labeled: [100]
    folds: 10
    repeats: 30
    params: {prune: false}
    published: relational

  - name: relational
    kind: relational
    title: Linked tables with few labels
    datasets: [carcinogenesis, mutagenesis, uwcse, webkb_pages]
    methods: [SSL-Rel-tree, SSL-Rel-RF, Rel-bagging, Rel-boosting, One-table-RF]
    n_labeled: [20, 50]
    min_unlabeled: 30
    repeats: 10

  - name: relational_all_labels
    kind: relational
    title: Linked tables, ten folds with all labels
    datasets: [carcinogenesis, mutagenesis, uwcse, webkb_pages]
    methods: [Rel-tree, Rel-RF, Rel-bagging, Rel-boosting, One-table-RF]
    n_labeled: []
    folds: 10
    repeats: 10
    settings: [inductive]
    params: {n_estimators: 50}
    views: [relational, summary]

  # The automatic learners
  - name: automatic
    kind: automatic
    title: The automatic learners and their verdict
    subject: Tables
    datasets: [anneal, bank_marketing, banknote_authentication, cmc, credit_g, diabetic, eeg_eye_state,
      first_order_theorem_proving, kr_vs_kp, mushroom_openml, optdigits_openml, page_blocks_openml, pendigits, phishing,
      phoneme_openml, qsar_biodeg, segment_openml, semeion, soybean, spambase_openml, wall_robot_navigation,
      yeast_uci_openml,
      cal_housing, pol, elevators, stock, wind, cpu_act,
      emotions, scene, yeast_mulan, birds]
    methods: [Auto, sklearn-RF]
    n_labeled: [50]
    repeats: 4
    max_rows: 2000

  # The lecture's two closing questions
  - name: harm
    kind: harm
    title: Why unlabelled rows sometimes hurt (the forest has w = 0.5)
    datasets: [wall_robot_navigation, first_order_theorem_proving, optdigits_openml, pendigits, segment_openml,
      satimage, texture, letter, marketing, hpc_data]
    methods: [SSL-RF, Self-training, Gaussians-EM, Harmonic, S3VM]
    params: {supervision: 0.5, max_unlabeled: null, n_estimators: 50}
    repeats: 2
    max_rows: 2000
    mismatch: [0.4, 0.8]
    shift: [1, 2]
    irrelevant: [1, 3]
    unlabeled: [30, 900]

  - name: smoothness
    kind: smoothness
    title: How much smoothness matters
    datasets: [bank_marketing, banknote_authentication, qsar_biodeg, eeg_eye_state, phishing, diabetic, adult,
      mushroom_openml, credit_g, kr_vs_kp, spambase_openml, cardiotocography, wall_robot_navigation,
      first_order_theorem_proving, soybean, anneal, cmc, optdigits_openml, page_blocks_openml, segment_openml,
      pendigits, yeast_uci_openml, chapelle_usps, spambase, segment, satimage, texture,
      cal_housing, pol, elevators, stock, wind, abalone_arff, cpu_act, quake_arff, winequality_red_csv,
      winequality_white_csv]
    families:
      Trees: {experiment: primitive, methods: [SSL-PCT]}
      Forests: {experiment: primitive, methods: [SSL-RF]}
      Self-training: {experiment: families, methods: [Self-training]}
      Mixtures: {experiment: families, methods: [Gaussians-EM]}
      S3VMs: {experiment: families, methods: [S3VM, Linear-S3VM]}
      Graphs: {experiment: families, methods: [Propagation, Harmonic, Poisson]}
      Deep networks: {experiment: deep_tables, methods: [Pseudo-label, UDA, Mean-Teacher, VAT, FixMatch, VAE, Three-stage]}
