# The twin has the same network, augmentation and number of steps.
Supervised-net: {class: fewlabel.DeepClassifier, unlabeled: drop, params: {method: supervised}}
Pseudo-label: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: pseudo_label}}
UDA: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: uda}}
Mean-Teacher: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: mean_teacher}}
VAT: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: vat}}
FixMatch: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: fixmatch}}
VAE: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: vae}}
Three-stage: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: three_stage}}
