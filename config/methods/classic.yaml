# The classic and the graph methods. A twin with `encode` has its columns scaled over all training rows, as its method
# has, though it learns from the labelled ones alone. k-NN does that itself, so it is given all rows.
k-NN: {class: fewlabel.KNeighborsClassifier, regressor: fewlabel.KNeighborsRegressor}
1-NN: {class: fewlabel.KNeighborsClassifier, regressor: fewlabel.KNeighborsRegressor, unlabeled: drop, params: {n_neighbors: 1, scale: null}}
Propagation: {class: fewlabel.LabelPropagation, twin: k-NN, params: {contrast: null}}
Propagation-complete: {class: fewlabel.LabelPropagation, twin: k-NN, params: {n_neighbors: all, contrast: null}}
Harmonic: {class: fewlabel.HarmonicFunction, regressor: fewlabel.HarmonicRegressor, twin: k-NN, params: {contrast: null}}
Harmonic-stretched: {class: fewlabel.HarmonicFunction, regressor: fewlabel.HarmonicRegressor, twin: k-NN}
Poisson: {class: fewlabel.PoissonLearning, twin: k-NN}
Mincut: {class: fewlabel.MinCut, twin: k-NN, params: {anchor: 0}}
Mincut-anchored: {class: fewlabel.MinCut, twin: k-NN}
Cluster-then-label: {class: fewlabel.ClusterThenLabel, twin: k-NN}

# A supervised baseline for dense tables. With scikit-learn's 20 rows a leaf, it could not split under 40 labelled rows.
Boosting:
  class: sklearn.ensemble.HistGradientBoostingClassifier
  regressor: sklearn.ensemble.HistGradientBoostingRegressor
  unlabeled: drop
  tasks: [binary, multiclass, regression]
  params: {min_samples_leaf: 5}

Logistic: {class: fewlabel.SelfTrainingClassifier, unlabeled: drop}
Self-training: {class: fewlabel.SelfTrainingClassifier, twin: Logistic}
Propagate-then-train: {class: fewlabel.PropagateThenTrain, twin: Logistic}

Gaussians: {class: fewlabel.GaussianMixtureClassifier, unlabeled: drop}
Gaussians-EM: {class: fewlabel.GaussianMixtureClassifier, twin: Gaussians}
Gaussians-ML: {class: fewlabel.GaussianMixtureClassifier, unlabeled: drop, params: {estimate: ml}}
Gaussians-ML-EM: {class: fewlabel.GaussianMixtureClassifier, twin: Gaussians-ML, params: {estimate: ml}}
Gaussians-Bayes: {class: fewlabel.GaussianMixtureClassifier, unlabeled: drop, params: {estimate: bayes}}
Gaussians-Bayes-EM: {class: fewlabel.GaussianMixtureClassifier, twin: Gaussians-Bayes, params: {estimate: bayes}}
NB: {class: fewlabel.NaiveBayesEM, unlabeled: drop}
NB-EM: {class: fewlabel.NaiveBayesEM, twin: NB}

SVM: {class: fewlabel.S3VM, unlabeled: drop, encode: true, params: {scale: null}}
S3VM: {class: fewlabel.S3VM, twin: SVM}
Linear-SVM: {class: fewlabel.S3VM, unlabeled: drop, encode: true, params: {kernel: linear, scale: null}}
Linear-S3VM: {class: fewlabel.S3VM, twin: Linear-SVM, params: {kernel: linear}}

Forest: {class: fewlabel.SelfTrainingRegressor, tasks: [regression, mtr], unlabeled: drop}
ST-variance: {class: fewlabel.SelfTrainingRegressor, tasks: [regression, mtr], twin: Forest}
ST-proximity: {class: fewlabel.SelfTrainingRegressor, tasks: [regression, mtr], twin: Forest, params: {reliability: proximity}}
