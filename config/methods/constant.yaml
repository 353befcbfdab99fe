Constant: {class: fewlabel.study.evaluation.constant.Constant, unlabeled: drop}
