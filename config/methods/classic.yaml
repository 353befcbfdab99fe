# The twin gets its columns scaled over all training rows, as the graph methods' are, and sees no unlabelled row.
k-NN: {class: fewlabel.KNeighborsClassifier, regressor: fewlabel.KNeighborsRegressor, unlabeled: drop, encode: true, params: {scale: null}}
1-NN: {class: fewlabel.KNeighborsClassifier, regressor: fewlabel.KNeighborsRegressor, unlabeled: drop, params: {n_neighbors: 1, scale: null}}
Propagation: {class: fewlabel.LabelPropagation, twin: k-NN}
Harmonic: {class: fewlabel.HarmonicFunction, regressor: fewlabel.HarmonicRegressor, twin: k-NN}
Poisson: {class: fewlabel.PoissonLearning, twin: k-NN}
Mincut: {class: fewlabel.MinCut, twin: k-NN}
