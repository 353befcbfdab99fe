MajorityVote: {class: fewlabel.MajorityVote, tasks: [votes]}
DawidSkene: {class: fewlabel.DawidSkene, twin: MajorityVote, tasks: [votes], params: {rules: false}}
LabelModel: {class: fewlabel.LabelModel, twin: MajorityVote, tasks: [votes]}
