Rel-tree: {class: fewlabel.RelationalTree, unlabeled: drop, params: {supervision: 1}}
SSL-Rel-tree: {class: fewlabel.RelationalTree, twin: Rel-tree}
Rel-RF: {class: fewlabel.RelationalForest, unlabeled: drop, params: {supervision: 1}}
SSL-Rel-RF: {class: fewlabel.RelationalForest, twin: Rel-RF}
Rel-bagging: {class: fewlabel.RelationalForest, unlabeled: drop, params: {supervision: 1, max_features: null}}
Rel-boosting: {class: fewlabel.RelationalBoosting, unlabeled: drop}
# The same forest on the target's table alone.
One-table-RF: {class: fewlabel.RelationalForest, unlabeled: drop, params: {supervision: 1, max_steps: 0}}
