# The reproduction of the papers, on their own benchmarks. `params: {}` restores the methods' defaults, and
# `*lecture` does too, except that trees are pruned and forests are not shrunk.
experiments:
  - {extends: primitive, datasets: [papers_primitive], repeats: 5, max_rows: 3000,
     params: &lecture {conventions: {shrinkage: false}},
     <<: &clus {add_methods: [SSL-PCT-clus, SSL-RF-clus], views: [wilcoxon, reproduction, wins, learning_curves, summary]}}
  - {extends: structured, datasets: [papers_structured], repeats: 2, slow: true, <<: *clus,
     params: &coarse {<<: *lecture, supervision_grid: [0, 0.25, 0.5, 0.75, 1]}}
  - {extends: conventions, datasets: [papers_primitive, papers_multi_target], repeats: 3}
  - {extends: unpruned, datasets: [papers_structured], repeats: 3, params: {}}
  - {extends: shrinkage, repeats: 2, datasets: [cellcycle_fun, gasch1_fun, pheno_fun, spo_fun, diatoms, imclef07d,
     slovenian_rivers, genbase, scene, yeast_mulan, collembola, households, oes97, sarcos, scpf, soil_quality]}
  - {extends: multi_target_classes, n_labeled: [50, 100, 200], repeats: 5, params: {}, datasets: [wq_mtc, sf1_mtc,
     sf2_mulan_mtc, adult_mtc, bank_marketing_mtc, credit_g_mtc, cmc_mtc, mushroom_openml_mtc, households_mtc]}
  - {extends: qsar, n_labeled: [25, 50, 100, 200, 500], max_rows: 2000, params: *coarse, <<: *clus,
     repeats: 4, datasets: [chembl204_ki, chembl214_ki, chembl233_ki, chembl234_ki, chembl235_ec50, chembl244_ki, chembl264_ki, chembl2147_ki]}
  - {extends: supervision, repeats: 5, params: *lecture,
     sweep: {parameter: supervision, values: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]},
     datasets: [qsar_biodeg, phishing, banknote_authentication, segment_openml, pendigits, cardiotocography, abalone_arff,
       cpu_act, stock, wq, sarcos, air, emotions, yeast_mulan, birds, imclef07a, derisi_fun, slovenian_rivers]}
  - {extends: families, datasets: [papers_classification, spambase_openml, soybean], add_methods: [Linear-S3VM],
     n_labeled: [25, 100], repeats: 5, max_rows: 1500, views: [ranks, wilcoxon, wins, summary]}
  - {extends: chapelle, add_methods: [Linear-S3VM], repeats: 12, views: [wins, summary]}
  - {extends: text, n_labeled: [10, 30, 100, 300], repeats: 10, views: [learning_curves, summary]}
  - {extends: forms, n_labeled: [25, 100], repeats: 5, max_rows: 1000, datasets: [cardiotocography, wall_robot_navigation,
     first_order_theorem_proving, optdigits_openml, page_blocks_openml, segment_openml, pendigits, cmc]}
  - {extends: self_training_forests, datasets: [wq, scpf, jura, sf2_mulan, atp1d, oes10, soil_quality, sarcos, edm],
     n_labeled: [50, 100], min_unlabeled: 50, repeats: 10, max_rows: 1500, params: *lecture}
  - harmonic_label_sets
  - pictures
  - threshold
  - {extends: queries, params: &forest {min_samples_leaf: 1}, repeats: 5, max_rows: 2000,
     datasets: [bank_marketing, banknote_authentication, qsar_biodeg, eeg_eye_state, diabetic, adult, cardiotocography,
       wall_robot_navigation, first_order_theorem_proving, anneal, pendigits, segment_openml]}
  - {extends: queries_numbers, datasets: [cal_housing, elevators, stock, wind, cpu_act, wq, jura, sarcos],
     params: *forest, strategies: [diverse, variance, core_set], rounds: 9, repeats: 10, max_rows: 1500}
  - {extends: queries_linear, repeats: 5, max_rows: 1500, datasets: [banknote_authentication, qsar_biodeg, diabetic,
     phishing, cardiotocography, wall_robot_navigation, pendigits, segment_openml]}
  - {extends: queries_semi_supervised, repeats: 10, max_rows: 1500, datasets: [banknote_authentication, qsar_biodeg,
     diabetic, cardiotocography, wall_robot_navigation, pendigits, segment_openml, optdigits_openml]}
  - {extends: weak_labels, title: Labels from 15 real vote matrices, datasets: [wrench, crowds, vote_matrices],
     test_fraction: 0, repeats: 1, max_rows: null}
  - weak_end_models
  - gcn_planetoid
  - {extends: gcn_within, n_labeled: [50, 150, 500], repeats: 5, datasets: [cora, citeseer, pubmed, blogcatalog,
     flickr, actor, webkb_wisconsin, webkb_cornell, webkb_texas, us_counties]}
  - nodes_planetoid
  - nodes
  - nodes_uneven
  - {extends: gcn_label_sets, n_labeled: [300, 1000, 3000], repeats: 3, views: [wilcoxon, learning_curves, summary]}
  - {extends: gcn_across, add_methods: [Harmonic], repeats: 3, metrics: [auroc, accuracy],
     datasets: [twitch_de_to_en, twitch_es_to_fr, twitch_pt_to_ru, webkb_to_cornell, webkb_to_texas, webkb_to_wisconsin]}
  - {extends: deep_images, title: "Deep semi-supervised learning on MNIST and USPS, with 800 steps for the default 1,500",
     datasets: [mnist, usps], params: {steps: 800}, n_labeled: [30, 100], max_rows: 20000, repeats: 2}
  - {extends: deep_embedding, title: What unlabelled images do to the embedding, datasets: [mnist, usps], params: {},
     max_rows: 20000, n_points: 1500}
  - {extends: deep_tables, title: Deep semi-supervised learning on tables, params: {}, max_rows: 5000, repeats: 2,
     datasets: [chapelle_usps, spambase, phishing, qsar_biodeg, diabetic, banknote_authentication, segment, satimage,
       pendigits, texture, wall_robot_navigation, cardiotocography]}
  - {extends: autocorrelation, datasets: [cora, citeseer, blogcatalog, actor, webkb_wisconsin, us_counties, georgia]}
  - {extends: genere, datasets: [dream4_1, dream4_2, dream4_3, dream4_4, dream4_5, syntren_ecoli_100, syntren_ecoli_300,
     syntren_yeast_100, syntren_yeast_300, syntren_sam_0, syntren_sam_1, syntren_sam_2]}
  - {extends: sairus, datasets: [sim_social, blogcatalog, flickr, sinanet, tolokers, twitch_pt, twitch_es, twitch_ru],
     add_methods: [NodeClassifier], n_labeled: [200], repeats: 7, metrics: [auroc]}
  - {extends: henpc, datasets: [heterogeneous_networks], n_labeled: [], labels_per_class: [20, 60], repeats: 1,
     methods: [NodeClassifier, HENPC, HENPC-spread, Logistic-attributes, Logistic-links]}
  - henpc_official
  - henpc_imdb
  - {extends: lp_hclus, datasets: [hmdd, lncrna], max_k: 5000}
  - {extends: links, repeats: 10, max_k: 5000,
     datasets: [hmdd, lncrna, umls_affects, gpcr,  # These four shaped the defaults.
       ion_channels, enzymes, fdataset, lrssl, hmdd_symptoms, usa_routes]}
  - {extends: gene_function, n_labeled: [100, 500], datasets: [yeast_string_funcat, yeast_biogrid_funcat,
     yeast_krogan_mips, human_bioplex_go_cc, human_bioplex_go_mf, human_bioplex_go_bp]}
  - {extends: series, datasets: [papers_series_classes], repeats: 3, max_rows: 700}
  - {extends: series_numbers, datasets: [tecator, covid_3_month, flood_modeling], repeats: 3, max_rows: 700}
  - molecules
  - {extends: network_cells, datasets: [networks_of_series], n_labeled: [0.2]}
  - {extends: network_nodes, datasets: [networks_of_series]}
  - {extends: relational_w, title: "Carcinogenesis, relational trees at each w", datasets: [carcinogenesis],
     n_labeled: [100], repeats: 30, published: relational}
  - {extends: relational, datasets: [papers_databases], n_labeled: [20, 50], max_rows: null, repeats: 10,
     params: *lecture}
  - relational_all_labels
  - {extends: automatic, repeats: 4, datasets: [anneal, bank_marketing, banknote_authentication, cmc, credit_g, diabetic,
     eeg_eye_state, first_order_theorem_proving, kr_vs_kp, mushroom_openml, optdigits_openml, page_blocks_openml,
     pendigits, phishing, phoneme_openml, qsar_biodeg, segment_openml, semeion, soybean, spambase_openml,
     wall_robot_navigation, yeast_uci_openml, cal_housing, pol, elevators, stock, wind, cpu_act, emotions, scene,
     yeast_mulan, birds]}
  - {extends: texts, datasets: [texts, papers_texts], add_methods: [Embedding-MiniLM], published: setfit}
  - {extends: images, datasets: [cifar10_3k, pneumonia, yale_faces, oracle_mnist, mnist_5k, usps, digits],
     add_methods: [Embedding-DINOv2], max_rows: 1000}
  - pretrained_body
  - {extends: harm, title: Why unlabelled rows sometimes hurt (the forest has w = 0.5),
     datasets: [wall_robot_navigation, first_order_theorem_proving, optdigits_openml, pendigits, segment_openml,
       satimage, texture, letter, marketing, hpc_data],
     methods: [SSL-RF, Self-training, Gaussians-EM, Harmonic, S3VM], max_rows: 2000,
     params: {supervision: 0.5, max_unlabeled: null, n_estimators: 50},
     mismatch: [0.4, 0.8], shift: [1, 2], irrelevant: [1, 3], unlabeled: [30, 900]}
  - extends: smoothness
    datasets: [papers_primitive, spambase_openml, soybean, chapelle_usps, spambase, segment, satimage, texture]
    repeats: 3
    families:
      Trees: {experiment: primitive, methods: [SSL-PCT]}
      Forests: {experiment: primitive, methods: [SSL-RF]}
      Self-training: {experiment: families, methods: [Self-training]}
      Mixtures: {experiment: families, methods: [Gaussians-EM]}
      S3VMs: {experiment: families, methods: [S3VM, Linear-S3VM]}
      Graphs: {experiment: families, methods: [Propagation, Harmonic, Poisson]}
      Deep networks: {experiment: deep_tables, methods: [Pseudo-label, UDA, Mean-Teacher, VAT, FixMatch, VAE, Three-stage]}
