# Every method, and every rule but the download, on small data with no network. Its numbers show only that the code runs.
seed: 0

experiments:
  - name: primitive
    kind: tuning_rules
    title: Semi-supervised trees and forests for one target
    subject: Tables
    datasets: [breast_cancer, digits, diabetes, sim_qsar]
    methods: [SSL-PCT, SSL-PCT-lowest, SSL-RF, SSL-RF-lowest]
    n_labeled: [25, 50]
    repeats: 2
    max_rows: 500
    params: &trees {n_estimators: 20, supervision_grid: [0, 0.5, 1]}
    published: trees

  - name: structured
    kind: tuning_rules
    title: Semi-supervised trees and forests for structured outputs
    subject: Tables
    datasets: [sim_mtr, sim_mtc, sim_mlc, sim_hmlc_dag]
    methods: [SSL-PCT, SSL-PCT-lowest, SSL-RF, SSL-RF-lowest]
    n_labeled: [50]
    repeats: 2
    params: *trees

  - name: supervision
    title: The effect of the amount of supervision, w
    subject: Tables
    datasets: [digits]
    methods: [SSL-PCT, SSL-PCT-unpruned]
    n_labeled: [50]
    repeats: 2
    max_rows: 500
    sweep: {parameter: supervision, values: [0, 0.5, 1]}

  # The classic and graph families
  - name: families
    title: The families against each other
    subject: Tables
    datasets: [breast_cancer, digits]
    methods: [1-NN, Self-training, Propagate-then-train, Gaussians-EM, NB-EM, Cluster-then-label, S3VM, Linear-S3VM,
              Propagation, Harmonic, Poisson, Mincut]
    n_labeled: [30]
    repeats: 2
    max_rows: 300
    views: [ranks, wilcoxon, summary]

  - name: forms
    title: The complete graph beside the sparse one, and the three estimates of a mixture
    subject: Tables
    datasets: [breast_cancer]
    methods: [Propagation, Propagation-complete, Gaussians-EM, Gaussians-ML-EM, Gaussians-Bayes-EM]
    n_labeled: [30]
    repeats: 1
    max_rows: 300
    views: [wilcoxon, summary]

  - name: self_training_forests
    title: Self-training forests and the harmonic function, for several numbers
    subject: Tables
    datasets: [sim_mtr]
    methods: [ST-variance, ST-proximity, Harmonic]
    n_labeled: [50]
    repeats: 2
    params: {n_estimators: 20}
    views: [wilcoxon, summary]

  - {name: pictures, title: When unlabelled rows help and when they hurt, kind: pictures, datasets: [scenes], repeats: 2}

  # Active learning and weak supervision
  - name: threshold
    title: Learning a threshold
    kind: threshold
    datasets: [sim_thresholds]

  - name: queries
    title: Active learning against random queries
    kind: queries
    datasets: [digits]
    methods: [RF]
    params: {n_estimators: 20, min_samples_leaf: 1}
    strategies: [margin, least_confidence, entropy, committee, core_set, diverse, stream]
    rounds: 4
    repeats: 1
    max_rows: 500

  - name: queries_numbers
    title: Active learning for numbers
    kind: queries
    datasets: [sim_mtr]
    methods: [RF]
    params: {n_estimators: 20, min_samples_leaf: 1}
    strategies: [variance, diverse]
    rounds: 4
    repeats: 1

  - name: queries_semi_supervised
    title: Active learning with a semi-supervised learner
    kind: queries
    datasets: [digits]
    methods: [Harmonic]
    rounds: 4
    repeats: 1
    max_rows: 500

  - name: weak_labels
    title: Weak supervision
    kind: weak_labels
    datasets: [breast_cancer, sim_votes_block]
    methods: [MajorityVote, DawidSkene, LabelModel]
    repeats: 1

  # Graph networks and deep learning
  - name: gcn_within
    title: Graph convolution within a network
    subject: Networks
    datasets: [blocks_heterophilous]
    methods: [GCN]
    n_labeled: [100]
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
    repeats: 1
    settings: [inductive]
    views: [summary]

  - name: deep_images
    title: Deep semi-supervised learning on small digits, with 50 steps for the default 1,500
    subject: Images
    kind: embedding
    datasets: [digits]
    methods: [Pseudo-label, UDA, Mean-Teacher, VAT, FixMatch, VAE, Three-stage]
    params: {steps: 50}
    n_labeled: [50]
    draw: per_class
    n_points: 120

  # Network systems
  - name: autocorrelation
    title: Autocorrelation in networks
    kind: autocorrelation
    datasets: [sim_social]

  - name: genere
    title: Gene network reconstruction
    kind: gene_network
    datasets: [sim_genes]
    methods: [GENERE, GENERE-1VI, Borda, TopK, Base-method]
    repeats: 1

  - name: sairus
    title: Classifying users by content, links and place
    subject: Social networks
    kind: node_classification
    datasets: [sim_social]
    methods: [SAIRUS, Joined-views-RF]
    n_labeled: [100]
    repeats: 1

  - name: henpc
    title: Node classification in heterogeneous networks
    subject: Heterogeneous networks
    kind: node_classification
    datasets: [sim_rna_classes]
    methods: [HENPC, Logistic-attributes, Logistic-links]
    n_labeled: [40]
    repeats: 2

  - name: lp_hclus
    title: Link prediction in heterogeneous networks
    kind: link_prediction
    datasets: [sim_rna_links]
    methods: [LP-HCLUS, HOCCLUS2-style, NoLP, ncPred, Degree]
    repeats: 2

  # Relational data
  - name: relational
    kind: relational
    title: Linked tables
    datasets: [sim_films]
    methods: [SSL-Rel-tree, SSL-Rel-RF, Rel-bagging, Rel-boosting, One-table-RF]
    n_labeled: [30]
    repeats: 2
    params: {n_estimators: 20}
    views: [relational, summary]

  - name: relational_w
    kind: supervision_table
    title: Relational trees at each w
    datasets: [sim_films]
    methods: [SSL-Rel-tree]
    n_labeled: [30]
    repeats: 2
    supervision: [0, 0.5, 1]
    params: {prune: false}

  # The automatic learners
  - name: automatic
    kind: automatic
    title: The automatic learners and their verdict
    subject: Tables
    datasets: [digits, diabetes]
    methods: [Auto, sklearn-RF]
    n_labeled: [50]
    repeats: 1
    max_rows: 500
    params: {n_estimators: 20, n_folds: 3}

  # The lecture's two closing questions
  - name: harm
    kind: harm
    title: Why unlabelled rows sometimes hurt
    datasets: [digits]
    methods: [Gaussians-EM, Harmonic]
    repeats: 1
    mismatch: [0.8]
    shift: [2]
    irrelevant: [1]
    unlabeled: [30]

  - name: smoothness
    kind: smoothness
    title: How much smoothness matters
    datasets: [digits]
    repeats: 1
    families:
      Forests: {experiment: primitive, methods: [SSL-RF]}
      Graphs: {experiment: families, methods: [Propagation, Harmonic, Poisson]}
