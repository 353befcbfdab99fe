# It ignores the features, so texts and images are not encoded for it.
Constant: {class: fewlabel.study.evaluation.constant.Constant, unlabeled: drop, encode: false}
