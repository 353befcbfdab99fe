# The learner for embeddings and its twin, on each representation. With `encode: true` they share one fit of the encoder.
Probe: &probe {class: fewlabel.LinearProbeClassifier, regressor: fewlabel.LinearProbeRegressor, unlabeled: drop, encode: true}
Embedding: &learner {class: fewlabel.EmbeddingClassifier, regressor: fewlabel.EmbeddingRegressor, twin: Probe, encode: true}
Probe-ngrams: {<<: *probe, encoder: &ngrams {class: fewlabel.TextEncoder, params: {model: ngrams}}}
Embedding-ngrams: {<<: *learner, encoder: *ngrams, twin: Probe-ngrams}
Probe-MiniLM: {<<: *probe, encoder: TextEncoder, gpu: optional}
Embedding-MiniLM: {<<: *learner, encoder: TextEncoder, twin: Probe-MiniLM, gpu: optional}
Probe-pixels: {<<: *probe}
Embedding-pixels: {<<: *learner, twin: Probe-pixels}
Probe-HOG: {<<: *probe, encoder: &hog {class: fewlabel.ImageEncoder, params: {model: hog}}}
Embedding-HOG: {<<: *learner, encoder: *hog, twin: Probe-HOG}
Probe-DINOv2: {<<: *probe, encoder: ImageEncoder, gpu: optional}
Embedding-DINOv2: {<<: *learner, encoder: ImageEncoder, twin: Probe-DINOv2, gpu: optional}

# The Gaussian process over all feature sets of molecules, series or images. Unlabelled rows reach its encoder and its scales.
Multi-view: {class: fewlabel.MultiViewClassifier, regressor: fewlabel.MultiViewRegressor, twin: Multi-view-supervised}
Multi-view-supervised: {class: fewlabel.MultiViewClassifier, regressor: fewlabel.MultiViewRegressor, unlabeled: drop}
