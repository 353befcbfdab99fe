automatic:
  kind: automatic
  title: The automatic learners and their verdict
  subject: Tables
  datasets: [phoneme, spambase, german, chess, segment, penbased, abalone, compactiv, concrete, yeast, stackoverflow]
  methods: [Auto, sklearn-RF, Boosting]
  metrics: [accuracy, balanced_accuracy]
  n_labeled: [50]
  repeats: 2
  max_rows: 2000
