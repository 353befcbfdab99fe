autocorrelation:
  kind: autocorrelation
  title: Autocorrelation in networks and in space
  datasets: [cora_raw, georgia, ames]
  places: {georgia: {columns: [X, Y]}, ames: {columns: [Latitude, Longitude], geographic: true}}
genere:
  kind: gene_network
  title: Gene network reconstruction
  datasets: [sachs, sim_genes_100]
  methods: [GENERE, GENERE-1VI, Borda, TopK, Base-method]
sairus:
  kind: node_classification
  title: Classifying users by content, links and place
  subject: Social networks
  datasets: [sim_social, cora_raw]
  methods: [SAIRUS, Joined-views-RF]
  n_labeled: [140]
henpc:
  kind: node_classification
  title: Node classification in heterogeneous networks
  subject: Heterogeneous networks
  datasets: [cora_raw, sim_rna_classes]
  methods: [HENPC, HENPC-spread, Logistic-attributes, Logistic-links, NodeClassifier]
  n_labeled: [140]
  repeats: 2
henpc_imdb: {extends: henpc, title: Node classification in a network of films, datasets: [imdb], n_labeled: [180], repeats: 5}
henpc_official:
  extends: henpc
  title: Node classification in heterogeneous networks, official splits
  datasets: [acm, aminer, dblp, freebase]
  methods: [NodeClassifier, HENPC, Logistic-attributes, Logistic-links]
  draw: official
  n_labeled: [60, 120, 180, 80, 160, 240]  # 20, 40 and 60 a class
  repeats: 1
nodes:
  title: Nodes of one type, with links between like nodes and between unlike ones
  subject: Networks
  datasets: [cora, citeseer, pubmed, blogcatalog, flickr, sinanet, actor, squirrel, webkb_cornell, webkb_texas,
    webkb_wisconsin, airports_brazil, airports_europe, airports_usa]
  methods: [Auto, Multi-view, GCN]
  n_labeled: [100]
  min_unlabeled: 30
  repeats: 1
  test_fraction: 0
  settings: [transductive]
  views: [wilcoxon, summary]
nodes_uneven:  # A guess of the largest class is right for up to 78% of these nodes.
  extends: nodes
  title: Nodes of two uneven classes
  datasets: [twitch, tolokers]
  metrics: [auroc]
nodes_planetoid:
  extends: nodes
  title: Nodes on the Planetoid splits, without their validation labels
  datasets: [cora_planetoid, citeseer_planetoid, pubmed_planetoid]
  methods: [Auto, Multi-view]
  draw: official
  n_labeled: []
lp_hclus:
  kind: link_prediction
  title: Link prediction in heterogeneous networks
  datasets: [umls_affects, sim_rna_links]
  methods: [LP-HCLUS, HOCCLUS2-style, NoLP, ncPred, Degree]
  repeats: 10
  max_k: 500
links:
  kind: link_prediction
  title: Link prediction by stacked scores
  datasets: [umls_affects, sim_rna_links]
  methods: [LinkPredictor, EASE, Degree, LP-HCLUS]
  repeats: 3
  max_k: 500
  score_variants: false
  views: [link_prediction, rivals]
gene_function:
  title: Gene function on a network
  subject: Gene function
  datasets: [sim_functions_tree, sim_functions_dag, sim_functions_links_only, sim_functions_sparse,
    sim_functions_noisy, sim_functions_telling_features]
  methods: [Network-RF, Diffusion-vote, Harmonic, GCN]
  n_labeled: [50, 200]
  repeats: 2
  test_fraction: 0
  settings: [transductive]
  views: [rivals, learning_curves, summary]
