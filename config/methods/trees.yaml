PCT: {class: fewlabel.PCTClassifier, regressor: fewlabel.PCTRegressor, unlabeled: drop, params: {supervision: 1}}
SSL-PCT: {class: fewlabel.PCTClassifier, regressor: fewlabel.PCTRegressor, twin: PCT}
RF: {class: fewlabel.PCTForestClassifier, regressor: fewlabel.PCTForestRegressor, unlabeled: drop, params: {supervision: 1}}
SSL-RF: {class: fewlabel.PCTForestClassifier, regressor: fewlabel.PCTForestRegressor, twin: RF}
