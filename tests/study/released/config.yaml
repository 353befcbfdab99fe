# The default study: real datasets from wheels on the package index. docs/config.md explains every key.
seed: 0

experiments:
  - name: primitive
    kind: tuning_rules
    title: Semi-supervised trees and forests for one target
    subject: Tables
    datasets: [phoneme, spambase, german, chess, kc1, hypothyroid, website_phishing, credit_data,
      segment, satimage, penbased, texture, contraceptive, marketing, page_blocks, hpc_data,
      abalone, compactiv, treasury, wizmir, airfoil, winequality_red, concrete, skillcraft]
    methods: [SSL-PCT, SSL-PCT-lowest, SSL-RF, SSL-RF-lowest]
    n_labeled: [25, 50, 100, 200, 350, 500]
    max_rows: 2000
    params: &trees {n_estimators: 50, supervision_grid: [0, 0.25, 0.5, 0.75, 1]}
    published: trees

  - name: structured
    kind: tuning_rules
    title: Semi-supervised trees and forests for structured outputs
    subject: Tables
    datasets: [sf2, nmes1988, budget_uk, budget_italy, tobacco, star, bdf, bfi,
      yeast, movies, stackoverflow, drugbank_atc_level1,
      drugbank_atc]
    methods: [SSL-PCT, SSL-PCT-lowest, SSL-RF, SSL-RF-lowest]
    n_labeled: [50, 100, 200, 350, 500]
    max_rows: 2000
    params: *trees
    published: trees

  - name: unpruned
    title: The same trees unpruned, since for numbers and label sets pruning cuts back the twin more
    subject: Tables
    datasets: [abalone, compactiv, treasury, wizmir, airfoil, concrete, sf2, nmes1988, budget_uk, budget_italy, star, bdf,
      yeast, movies, stackoverflow, drugbank_atc_level1]
    methods: [SSL-PCT-unpruned]
    n_labeled: [50, 200]
    max_rows: 2000
    params: {supervision_grid: [0, 0.25, 0.5, 0.75, 1]}
    views: [wilcoxon, summary]

  - name: multi_target_classes
    title: Trees and forests for several targets with classes
    subject: Tables
    datasets: [sf2_mtc, nmes1988_mtc, bfi_mtc, credit_data_mtc, german_mtc, mushroom_mtc, contraceptive_mtc,
      marketing_mtc]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [50, 200]
    max_rows: 2000
    params: *trees

  - name: qsar
    title: "QSAR: activity on ChEMBL targets from fingerprints"
    subject: Molecules
    datasets: [chembl218_ec50, chembl231_ki, chembl238_ki, chembl2971_ki, chembl3979_ec50, chembl4005_ki]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [25, 100, 350]
    params: *trees

  - name: supervision
    title: The effect of the amount of supervision, w
    subject: Tables
    datasets: [spambase, german, segment, penbased, abalone, concrete, budget_uk, bdf, yeast, stackoverflow,
      drugbank_atc]
    methods: [SSL-PCT, SSL-RF]
    n_labeled: [100]
    max_rows: 2000
    params: {n_estimators: 50}
    sweep: {parameter: supervision, values: [0, 0.25, 0.5, 0.75, 1]}

  # The classic and graph families
  - name: families
    title: The families against each other
    subject: Tables
    datasets: [phoneme, spambase, german, chess, kc1, credit_data, segment, satimage, penbased, texture, contraceptive, hpc_data]
    methods: [Self-training, Propagate-then-train, Gaussians-EM, Cluster-then-label, S3VM, Propagation, Harmonic, Poisson,
              Mincut, SSL-RF]
    n_labeled: [50]
    repeats: 3
    max_rows: 800
    views: [ranks, wilcoxon, summary]

  - name: chapelle
    title: The Chapelle benchmark, on 2 of its 12 splits
    subject: Tables
    datasets: [chapelle_g241c, chapelle_g241d, chapelle_digit1, chapelle_usps, chapelle_coil, chapelle_coil2, chapelle_bci, chapelle_text]
    methods: [1-NN, Self-training, Gaussians-EM, Cluster-then-label, S3VM, Propagation, Harmonic, Poisson, Mincut]
    draw: official
    n_labeled: [10, 100]
    repeats: 2
    settings: [transductive]
    views: [wilcoxon, wins, summary]

  - name: text
    title: Naive Bayes by EM and the linear S3VM, on sparse text
    subject: Sparse text
    datasets: [chapelle_text]
    methods: [NB-EM, Linear-S3VM]
    n_labeled: [10, 30, 100]
    views: [wilcoxon, learning_curves, summary]

  - name: forms
    title: The complete graph beside the sparse one, and the three estimates of a mixture
    subject: Tables
    datasets: [segment, satimage, penbased, texture, contraceptive, hpc_data]
    methods: [Propagation, Propagation-complete, Gaussians-EM, Gaussians-ML-EM, Gaussians-Bayes-EM]
    n_labeled: [50]
    repeats: 2
    max_rows: 800
    views: [wilcoxon, summary]

  - name: self_training_forests
    title: Self-training forests and the harmonic function, for several numbers
    subject: Tables
    datasets: [sf2, budget_uk, bdf]
    methods: [ST-variance, ST-proximity, Harmonic]
    n_labeled: [100]
    max_rows: 800
    params: {n_estimators: 30}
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
    datasets: [phoneme, kc1, website_phishing, credit_data, segment, penbased, page_blocks, hpc_data, contraceptive,
               satimage]
    methods: [RF]
    params: {n_estimators: 40, min_samples_leaf: 1}
    strategies: [margin, least_confidence, entropy, committee, core_set, diverse, stream]
    repeats: 2
    max_rows: 1500

  - name: queries_numbers
    title: Active learning for one or several numbers
    kind: queries
    datasets: [abalone, treasury, wizmir, concrete, winequality_red, budget_uk]
    methods: [RF]
    params: {n_estimators: 40, min_samples_leaf: 1}
    strategies: [diverse, variance]
    rounds: 6
    repeats: 2
    max_rows: 1000

  - name: queries_linear
    title: Active learning by the margin of a linear classifier
    kind: queries
    datasets: [phoneme, spambase, website_phishing, segment, penbased, satimage]
    methods: [Logistic]
    repeats: 2
    max_rows: 800

  - name: queries_semi_supervised
    title: Active learning with a semi-supervised learner
    kind: queries
    datasets: [phoneme, website_phishing, segment, penbased, page_blocks, satimage]
    methods: [Harmonic]
    repeats: 2
    max_rows: 800

  - name: weak_labels
    title: Weak supervision
    kind: weak_labels
    datasets: [phoneme, spambase, website_phishing, segment, penbased, satimage,
               sim_votes_block, sim_votes_rules, sim_votes_crowd]
    methods: [MajorityVote, DawidSkene, LabelModel]
    repeats: 2
    max_rows: 1500

  # Graph networks and deep learning
  - name: gcn_within
    title: Graph convolution within a network, beside propagation
    subject: Networks
    datasets: [cora_raw, citeseer, pubmed, blocks_heterophilous, blocks_numbers]
    methods: [GCN, Harmonic]
    n_labeled: [50, 200]
    repeats: 2
    test_fraction: 0
    settings: [transductive]
    views: [wilcoxon, learning_curves, summary]

  - name: gcn_label_sets
    title: Graph convolution on a network with label sets and no features
    subject: Networks
    datasets: [blogcatalog3]
    methods: [GCN, Harmonic]
    n_labeled: [1000]
    repeats: 1
    test_fraction: 0
    settings: [transductive]
    views: [wilcoxon, summary]

  - name: gcn_across
    title: Graph convolution across networks
    subject: Networks
    datasets: [blocks_across]
    methods: [GCN]
    draw: official
    n_labeled: []
    repeats: 2
    settings: [inductive]
    views: [wilcoxon, summary]

  - name: deep_images
    title: Deep semi-supervised learning on MNIST, with 400 steps for the default 1,500
    subject: Images
    slow: true
    datasets: [mnist_5k]
    methods: [Pseudo-label, UDA, Mean-Teacher, VAT, FixMatch, VAE, Three-stage]
    params: {steps: 400}
    n_labeled: [30, 100, 300]
    draw: per_class
    repeats: 1
    settings: [inductive]
    views: [wilcoxon, learning_curves, summary]

  - name: deep_embedding
    title: What unlabelled images do to the embedding, in 600 steps
    subject: Images
    slow: true
    kind: embedding
    datasets: [mnist_5k]
    methods: [Mean-Teacher]
    params: {steps: 600}
    draw: per_class

  - name: deep_tables
    title: Deep semi-supervised learning on tables, with 300 steps (the default is 500, and 200 for GCN)
    subject: Tables
    datasets: [chapelle_usps, spambase, segment, satimage]
    methods: [Pseudo-label, UDA, Mean-Teacher, VAT, FixMatch, VAE, Three-stage, GCN]
    params: {steps: 300}
    n_labeled: [100]
    max_rows: 2000
    repeats: 1
    settings: [inductive]
    views: [wilcoxon, summary]

  # Network systems
  - name: autocorrelation
    title: Autocorrelation in networks and in space
    kind: autocorrelation
    datasets: [cora_raw, georgia, ames]
    places:
      georgia: {columns: [X, Y]}
      ames: {columns: [Latitude, Longitude], geographic: true}

  - name: genere
    title: Gene network reconstruction
    kind: gene_network
    datasets: [sachs, sim_genes_100]
    methods: [GENERE, GENERE-1VI, Borda, TopK, Base-method]

  - name: sairus
    title: Classifying users by content, links and place
    subject: Social networks
    kind: node_classification
    datasets: [sim_social, cora_raw]
    methods: [SAIRUS, Joined-views-RF]
    n_labeled: [140]

  - name: henpc
    title: Node classification in heterogeneous networks
    subject: Heterogeneous networks
    kind: node_classification
    datasets: [cora_raw, sim_rna_classes]
    methods: [HENPC, Logistic-attributes, Logistic-links]
    n_labeled: [140]
    repeats: 2

  - name: lp_hclus
    title: Link prediction in heterogeneous networks
    kind: link_prediction
    datasets: [umls_affects, sim_rna_links]
    methods: [LP-HCLUS, HOCCLUS2-style, NoLP, ncPred, Degree]
    repeats: 10
    max_k: 500

  # Relational data
  - name: relational
    kind: relational
    title: Linked tables
    datasets: [mutagenesis_structure, planes]
    methods: [SSL-Rel-tree, SSL-Rel-RF, Rel-bagging, Rel-boosting, One-table-RF]
    n_labeled: [25, 100]
    min_unlabeled: 30
    max_rows: 500
    repeats: 2
    params: {n_estimators: 50}

  - name: relational_w
    kind: supervision_table
    title: Relational trees at each w
    datasets: [mutagenesis_structure]
    methods: [SSL-Rel-tree]
    n_labeled: [50]
    folds: 10
    repeats: 10
    params: {prune: false}

  # The automatic learners
  - name: automatic
    kind: automatic
    title: The automatic learners and their verdict
    subject: Tables
    datasets: [phoneme, spambase, german, chess, segment, penbased, abalone, compactiv, concrete, yeast, stackoverflow]
    methods: [Auto, sklearn-RF]
    n_labeled: [50]
    repeats: 2
    max_rows: 2000

  # The lecture's two closing questions
  - name: harm
    kind: harm
    title: Why unlabelled rows sometimes hurt
    datasets: [segment, satimage, penbased, texture, marketing, hpc_data]
    methods: [Gaussians-EM, Harmonic]
    repeats: 2
    mismatch: [0.8]
    shift: [2]
    irrelevant: [3]
    unlabeled: [30]

  - name: smoothness
    kind: smoothness
    title: How much smoothness matters
    datasets: [phoneme, spambase, german, chess, segment, satimage, penbased, contraceptive]
    repeats: 1
    families:
      Trees: {experiment: primitive, methods: [SSL-PCT]}
      Forests: {experiment: primitive, methods: [SSL-RF]}
      Self-training: {experiment: families, methods: [Self-training]}
      Mixtures: {experiment: families, methods: [Gaussians-EM]}
      S3VMs: {experiment: families, methods: [S3VM]}
      Graphs: {experiment: families, methods: [Propagation, Harmonic, Poisson]}
