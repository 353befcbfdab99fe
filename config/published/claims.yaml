# The claims that docs/results.md judges, by table. The keys are those of `Claim` in report/claims.py.

trees:
  - {text: "Trees gain on several numbers (published: 4 of 5)",
     experiment: structured, methods: [SSL-PCT-lowest], against: [PCT], where: {task: mtr, setting: transductive}}
  - {text: "Trees gain on label sets (published: 3 of 5)",
     experiment: structured, methods: [SSL-PCT-lowest], against: [PCT], where: {task: mlc, setting: transductive}}
  - {text: "Trees gain on hierarchies (published: 3 of 5)",
     experiment: structured, methods: [SSL-PCT-lowest], against: [PCT], where: {task: hmlc, setting: transductive}}
  - {text: "Trees gain on two classes (published: 4 of 6)",
     experiment: primitive, methods: [SSL-PCT-lowest], against: [PCT], where: {task: binary, setting: transductive}}
  - {text: "Trees gain on more classes (published: 2 of 6)",
     experiment: primitive, methods: [SSL-PCT-lowest], against: [PCT],
     where: {task: multiclass, setting: transductive}}
  - {text: "Trees gain on one number (published: 3 of 6)",
     experiment: primitive, methods: [SSL-PCT-lowest], against: [PCT],
     where: {task: regression, setting: transductive}}
  - {text: "Forests gain on several numbers (published: 0 of 5)",
     experiment: structured, methods: [SSL-RF-lowest], against: [RF], where: {task: mtr, setting: transductive}}
  - {text: "Forests gain on label sets (published: 0 of 5)",
     experiment: structured, methods: [SSL-RF-lowest], against: [RF], where: {task: mlc, setting: transductive}}
  - {text: "Forests gain on hierarchies (published: 0 of 5)",
     experiment: structured, methods: [SSL-RF-lowest], against: [RF], where: {task: hmlc, setting: transductive}}
  - {text: "Forests gain on two classes (published: 2 of 6)",
     experiment: primitive, methods: [SSL-RF-lowest], against: [RF], where: {task: binary, setting: transductive}}
  - {text: "Forests gain on more classes (published: 5 of 6)",
     experiment: primitive, methods: [SSL-RF-lowest], against: [RF],
     where: {task: multiclass, setting: transductive}}
  - {text: "Forests gain on one number (published: 4 of 6)",
     experiment: primitive, methods: [SSL-RF-lowest], against: [RF],
     where: {task: regression, setting: transductive}}
  - {text: Trees gain in QSAR,
     experiment: qsar, methods: [SSL-PCT], against: [PCT], where: {setting: transductive}}
  - {text: Forests gain in QSAR,
     experiment: qsar, methods: [SSL-RF], against: [RF], where: {setting: transductive}}
  - {text: Self-training helps forests for several numbers,
     experiment: self_training_forests, methods: [ST-variance, ST-proximity], against: [Forest],
     where: {setting: transductive}}

classic:
  - {text: "Self-training's early mistakes can reinforce themselves, so that its twin wins",
     experiment: pictures, methods: [Logistic], against: [Self-training],
     where: {variant: Early mistakes}, unit: draw}
  - {text: Self-training helps on real tables,
     experiment: families, methods: [Self-training], against: [Logistic], where: {setting: inductive}}
  - {text: A generative model gains where it is right,
     experiment: pictures, methods: [Gaussians-EM], against: [Gaussians],
     where: {variant: Two Gaussians}, unit: draw}
  - {text: "Where it is wrong, its twin can win",
     experiment: pictures, methods: [Gaussians], against: [Gaussians-EM],
     where: {variant: Not Gaussian}, unit: draw}
  - {text: It helps on real tables,
     experiment: families, methods: [Gaussians-EM], against: [Gaussians], where: {setting: inductive}}
  - {text: "Points of one cluster tend to share their class, so that cluster-then-label helps",
     experiment: families, methods: [Cluster-then-label], against: [k-NN], where: {setting: inductive}}
  - {text: An S3VM gains where the boundary lies in a region of low density,
     experiment: pictures, methods: [Linear-S3VM], against: [Linear-SVM],
     where: {variant: A wide margin}, unit: draw}
  - {text: "Where the gap lies elsewhere, its twin can win",
     experiment: pictures, methods: [Linear-SVM], against: [Linear-S3VM],
     where: {variant: The wrong gap}, unit: draw}
  - {text: It helps on real tables,
     experiment: families, methods: [S3VM], against: [SVM], where: {setting: inductive}}
  - {text: The harmonic function gains where the graph fits the task,
     experiment: pictures, methods: [Harmonic], against: [k-NN], where: {variant: Two moons}, unit: draw}
  - {text: "Where links cross the classes, its twin can win",
     experiment: pictures, methods: [k-NN], against: [Harmonic],
     where: {variant: Links across classes}, unit: draw}
  - {text: It helps on real tables,
     experiment: families, methods: [Harmonic], against: [k-NN], where: {setting: inductive}}
  - {text: Label propagation uses structure that k-NN ignores,
     experiment: pictures, methods: [Propagation], against: [k-NN], where: {variant: Three bands}, unit: draw}
  - {text: "Its lead shrinks as labels grow dense, from 3 to 192",
     experiment: pictures, methods: [Propagation], against: [k-NN],
     where: {variant: dense labels, n_labeled: 3}, more_than_at: {n_labeled: 192}, unit: draw}
  - {text: It helps on real tables,
     experiment: families, methods: [Propagation], against: [k-NN], where: {setting: inductive}}

deep:
  - {text: Consistency under augmentation helps on images,
     experiment: deep_images, methods: [UDA, Mean-Teacher, FixMatch], against: [Supervised-net],
     where: {setting: inductive}}
  - {text: So do pretraining and distillation,
     experiment: deep_images, methods: [Three-stage], against: [Supervised-net], where: {setting: inductive}}
  - {text: The seven deep losses help on tables too,
     experiment: deep_tables, methods: [Pseudo-label, UDA, Mean-Teacher, VAT, FixMatch, VAE, Three-stage], against: [Supervised-net],
     where: {setting: inductive}}
  - {text: Links help a GCN on Cora's standard split,
     experiment: gcn_planetoid, methods: [GCN], against: [GCN-no-edges],
     where: {dataset: cora_planetoid}, unit: draw}
  - {text: Links help a GCN on Citeseer's standard split,
     experiment: gcn_planetoid, methods: [GCN], against: [GCN-no-edges],
     where: {dataset: citeseer_planetoid}, unit: draw}
  - {text: Links help a GCN on Pubmed's standard split,
     experiment: gcn_planetoid, methods: [GCN], against: [GCN-no-edges],
     where: {dataset: pubmed_planetoid}, unit: draw}
  - {text: Links help within a network in general,
     experiment: gcn_within, methods: [GCN], against: [GCN-no-edges], where: {setting: transductive}}
  - {text: They also help a model that is carried to a similar network,
     experiment: gcn_across, methods: [GCN], against: [GCN-no-edges], where: {setting: inductive}}

networks:
  - {text: Classes and numbers are positively autocorrelated in networks and in space,
     experiment: autocorrelation, methods: [homophily, Moran's I], against: [], where: {metric: adjusted}}
  - {text: "Learning to combine predictors beats Borda's count, on simulated gene networks with known links",
     experiment: genere, methods: [GENERE], against: [Borda], where: {setting: 30% known, metric: auroc}}
  - {text: It does so without known links,
     experiment: genere, methods: [GENERE], against: [Borda], where: {setting: unsupervised, metric: auroc}}
  - {text: "Several views beat one, with known links",
     experiment: genere, methods: [GENERE], against: [GENERE-1VI], where: {setting: 30% known, metric: auroc}}
  - {text: "Content, links and place together beat the best one of them, on simulated users",
     experiment: sairus, methods: [SAIRUS], against: [SAIRUS (C), SAIRUS (R), SAIRUS (S)],
     where: {dataset: sim_social, setting: transductive, metric: accuracy}, unit: draw}
  - {text: Content and links do so on real networks,
     experiment: sairus, methods: [SAIRUS], against: [SAIRUS (C), SAIRUS (R)],
     where: {simulated: false, setting: transductive, metric: accuracy}}
  - {text: Multi-type clusters classify nodes better than their attributes alone,
     experiment: henpc, methods: [HENPC], against: [Logistic-attributes], where: {metric: accuracy}}
  - {text: "LP-HCLUS ranks HMDD's links better than NoLP, ncPred and HOCCLUS2",
     experiment: lp_hclus, methods: [LP-HCLUS], against: [NoLP, ncPred, HOCCLUS2-style],
     where: {dataset: hmdd, metric: mean_tpr}, unit: draw}
  - {text: It does so for lncRNA,
     experiment: lp_hclus, methods: [LP-HCLUS], against: [NoLP, ncPred, HOCCLUS2-style],
     where: {dataset: lncrna, metric: mean_tpr}, unit: draw}
  - {text: Aggregates over linked tables help a forest,
     experiment: relational_all_labels, methods: [Rel-RF], against: [One-table-RF], where: {setting: inductive}}
  - {text: "On Carcinogenesis, w = 0.7 beats the supervised tree (published: F1 0.575 against 0.500)",
     experiment: relational_w, methods: [SSL-Rel-tree (w 0.7; leaf 1)], against: [Rel-tree (leaf 1)],
     where: {metric: f1}, unit: draw}

active:
  - {text: Binary search learns a threshold from fewer labels,
     experiment: threshold, methods: [Binary search], against: [Passive sampling], where: {setting: inductive}}
  - {text: Rows near a linear classifier's boundary are more useful than random ones,
     experiment: queries_linear, methods: [Logistic (margin)], against: [Logistic (random)],
     where: {setting: inductive}}
  - {text: So are those with a small margin for a forest,
     experiment: queries, methods: [RF (margin)], against: [RF (random)], where: {setting: inductive}}
  - {text: "Other heuristics of difficulty work too: least confidence, entropy and committee",
     experiment: queries, methods: [RF (least_confidence), RF (entropy), RF (committee)], against: [RF (random)],
     where: {setting: inductive}}
  - {text: Rows can be chosen from a stream,
     experiment: queries, methods: [RF (stream)], against: [RF (random)], where: {setting: inductive}}

weak:
  - {text: Modelling accuracies and correlations beats majority vote,
     experiment: weak_labels, methods: [LabelModel], against: [MajorityVote], where: {setting: transductive}}
  - {text: A classifier learns more from its soft labels than from majority votes,
     experiment: weak_end_models, methods: [LabelModel], against: [MajorityVote], where: {setting: inductive}}

beyond:
  - {text: "Unlabelled texts help, on a pretrained embedding",
     experiment: texts, methods: [Embedding-MiniLM], against: [Probe-MiniLM], where: {setting: inductive}}
  - {text: They help on n-grams,
     experiment: texts, methods: [Embedding-ngrams], against: [Probe-ngrams], where: {setting: inductive}}
  - {text: "Unlabelled images help, on a pretrained embedding",
     experiment: images, methods: [Embedding-DINOv2], against: [Probe-DINOv2], where: {setting: inductive}}
  - {text: They help on histograms of gradients,
     experiment: images, methods: [Embedding-HOG], against: [Probe-HOG], where: {setting: inductive}}
  - {text: They help on pixels,
     experiment: images, methods: [Embedding-pixels], against: [Probe-pixels], where: {setting: inductive}}
  - {text: Unlabelled time series help the automatic learner,
     experiment: series, methods: [Auto], against: [Auto-supervised], where: {setting: inductive}}
  - {text: They help Poisson learning,
     experiment: series, methods: [Poisson], against: [k-NN], where: {setting: inductive}}
  - {text: They help self-training under DTW,
     experiment: series, methods: [DTW-self-training], against: [DTW-1-NN], where: {setting: inductive}}
  - {text: Space and time together fill a network's series better than any baseline,
     experiment: network_cells, methods: [Space-time], against: [Kriging, Inverse-distance, Time-interpolation],
     where: {metric: rrmse}}
  - {text: They do so at nodes that were never observed,
     experiment: network_nodes, methods: [Space-time], against: [Kriging, Inverse-distance, Time-interpolation],
     where: {metric: rrmse}}
  - {text: A forest that uses the network predicts gene function better than any baseline,
     experiment: gene_function, methods: [Network-RF], against: [RF, Neighbour-vote], where: {setting: transductive}}
