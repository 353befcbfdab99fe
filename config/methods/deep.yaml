# The twin has the same network, augmentation and number of steps.
Supervised-net: {class: fewlabel.DeepClassifier, unlabeled: drop, params: {method: supervised}, gpu: optional}
Pseudo-label: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: pseudo_label}, gpu: optional}
UDA: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: uda}, gpu: optional}
Mean-Teacher: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: mean_teacher}, gpu: optional}
VAT: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: vat}, gpu: optional}
FixMatch: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: fixmatch}, gpu: optional}
VAE: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: vae}, gpu: optional}
Three-stage: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: three_stage}, gpu: optional}
