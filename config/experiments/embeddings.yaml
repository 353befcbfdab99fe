texts:
  title: What unlabelled texts add, on each representation
  subject: Texts
  datasets: [texts]
  methods: [Embedding-ngrams]
  labels_per_class: [1, 8, 50]
  min_unlabeled: 50
  n_labeled: []
  repeats: 2
  max_rows: 1500
  views: [representations, wilcoxon, learning_curves, summary]
images:
  extends: texts
  title: What unlabelled images add, on each representation
  subject: Images
  datasets: [mnist_5k, digits]
  methods: [Embedding-pixels, Embedding-HOG]
pretrained_body:
  title: UDA and the three stages on a pretrained body, with 80 steps for the default 300
  subject: Texts
  datasets: [trec]
  methods: [UDA-MiniLM, Three-stage-MiniLM, Embedding-MiniLM]
  params: {steps: 80, batch_size: 16, unlabeled_batch_size: 32}
  n_labeled: [60]
  repeats: 1
  max_rows: 1500
  views: [summary]
