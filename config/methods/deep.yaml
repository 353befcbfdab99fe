# The twin has the same network, augmentation and number of steps.
Supervised-net: {class: fewlabel.DeepClassifier, unlabeled: drop, params: {method: supervised}, gpu: optional}
Pseudo-label: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: pseudo_label}, gpu: optional}
UDA: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: uda}, gpu: optional}
Mean-Teacher: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: mean_teacher}, gpu: optional}
VAT: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: vat}, gpu: optional}
FixMatch: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: fixmatch}, gpu: optional}
VAE: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: vae}, gpu: optional}
Three-stage: {class: fewlabel.DeepClassifier, twin: Supervised-net, params: {method: three_stage}, gpu: optional}
# The same on a pretrained body, which reads the texts itself.
Tuned-MiniLM: {class: fewlabel.DeepClassifier, unlabeled: drop, encode: false, gpu: optional,
  params: {method: supervised, network: &minilm {class: fewlabel.TextEncoder}}}
UDA-MiniLM: {class: fewlabel.DeepClassifier, twin: Tuned-MiniLM, encode: false, gpu: optional,
  params: {method: uda, network: *minilm}}
Three-stage-MiniLM: {class: fewlabel.DeepClassifier, twin: Tuned-MiniLM, encode: false, gpu: optional,
  params: {method: three_stage, network: *minilm}}
