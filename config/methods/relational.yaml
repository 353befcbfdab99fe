Rel-tree: {class: fewlabel.RelationalTree, unlabeled: drop, params: {supervision: 1}}
SSL-Rel-tree: {class: fewlabel.RelationalTree, twin: Rel-tree}
Rel-RF: {class: fewlabel.RelationalForest, unlabeled: drop, params: {supervision: 1}}
SSL-Rel-RF: {class: fewlabel.RelationalForest, twin: Rel-RF}
Rel-bagging: {class: fewlabel.RelationalForest, unlabeled: drop, params: {supervision: 1, max_features: null}}
Rel-boosting: {class: fewlabel.RelationalBoosting, unlabeled: drop}
# The same forest on the target's table alone.
One-table-RF: {class: fewlabel.RelationalForest, unlabeled: drop, params: {supervision: 1, max_steps: 0}}
# The conventions of the authors' program, as in trees.yaml.
Rel-tree-clus: {class: fewlabel.RelationalTree, unlabeled: drop, params: &twin {supervision: 1, conventions: clus}}
SSL-Rel-tree-clus: {class: fewlabel.RelationalTree, twin: Rel-tree-clus, params: &clus {supervision_rule: lowest_loss, conventions: clus}}
Rel-RF-clus: {class: fewlabel.RelationalForest, unlabeled: drop, params: *twin}
SSL-Rel-RF-clus: {class: fewlabel.RelationalForest, twin: Rel-RF-clus, params: *clus}
