Auto: {class: fewlabel.AutoClassifier, regressor: fewlabel.AutoRegressor, twin: Auto-supervised}
Auto-supervised: {class: fewlabel.AutoClassifier, regressor: fewlabel.AutoRegressor, unlabeled: drop}
# What most people would run on their labelled rows.
sklearn-RF:
  class: sklearn.ensemble.RandomForestClassifier
  regressor: sklearn.ensemble.RandomForestRegressor
  unlabeled: drop
  tasks: [binary, multiclass, regression, mlc]
