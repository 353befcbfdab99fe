# The learners that weigh several feature sets, beside a forest on the fingerprints.
molecules:
  title: Properties and activities of molecules, from fingerprints and descriptors
  subject: Molecules
  datasets: [adme_human_clearance, adme_rat_clearance, adme_human_binding, adme_rat_binding, adme_efflux, adme_solubility,
    freesolv, chembl262_ki, chembl1862_ki, chembl1871_ki, chembl2034_ki, chembl2047_ec50, chembl2835_ki, chembl4203_ki,
    chembl4616_ec50]
  methods: [Auto, Multi-view, sklearn-RF]
  n_labeled: [100]
  repeats: 3
  max_rows: 600
  min_unlabeled: 15  # The two sets on protein binding have under 200 molecules.
  views: [wilcoxon, summary]
