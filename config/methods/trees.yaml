PCT: {class: fewlabel.PCTClassifier, regressor: fewlabel.PCTRegressor, unlabeled: drop, params: {supervision: 1}}
SSL-PCT: {class: fewlabel.PCTClassifier, regressor: fewlabel.PCTRegressor, twin: PCT}
RF: {class: fewlabel.PCTForestClassifier, regressor: fewlabel.PCTForestRegressor, unlabeled: drop, params: {supervision: 1}}
SSL-RF: {class: fewlabel.PCTForestClassifier, regressor: fewlabel.PCTForestRegressor, twin: RF}
# M5 pruning, for numbers, counts unlabelled rows, so it cuts back the twin more. This pair is without it.
PCT-unpruned:
  {class: fewlabel.PCTClassifier, regressor: fewlabel.PCTRegressor, unlabeled: drop, params: {supervision: 1, prune: false}}
SSL-PCT-unpruned:
  {class: fewlabel.PCTClassifier, regressor: fewlabel.PCTRegressor, twin: PCT-unpruned, params: {prune: false}}
# The papers' rule for w: the lowest held-out loss. The kind `tuning_rules` runs both rules from one set of trials.
SSL-PCT-lowest:
  {class: fewlabel.PCTClassifier, regressor: fewlabel.PCTRegressor, twin: PCT, params: {supervision_rule: lowest_loss}}
SSL-RF-lowest:
  {class: fewlabel.PCTForestClassifier, regressor: fewlabel.PCTForestRegressor, twin: RF, params: {supervision_rule: lowest_loss}}
# The conventions of the authors' program, with the papers' rule for w. The view `reproduction` finds these by `-clus`,
# the default of `roles: {authors_suffix: ...}`.
PCT-clus:
  {class: fewlabel.PCTClassifier, regressor: fewlabel.PCTRegressor, unlabeled: drop, params: &twin {supervision: 1, conventions: clus}}
SSL-PCT-clus:
  {class: fewlabel.PCTClassifier, regressor: fewlabel.PCTRegressor, twin: PCT-clus, params: &clus {supervision_rule: lowest_loss, conventions: clus}}
RF-clus: {class: fewlabel.PCTForestClassifier, regressor: fewlabel.PCTForestRegressor, unlabeled: drop, params: *twin}
SSL-RF-clus: {class: fewlabel.PCTForestClassifier, regressor: fewlabel.PCTForestRegressor, twin: RF-clus, params: *clus}
