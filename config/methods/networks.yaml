# For the kind gene_network
GENERE: {class: fewlabel.Genere}
GENERE-1VI: {class: fewlabel.Genere, params: {n_views: 1, n_iter: 1}}
Borda: {class: fewlabel.methods.networks.genes.baselines.Borda}
TopK: {class: fewlabel.methods.networks.genes.baselines.TopK}
Base-method: {class: fewlabel.methods.networks.genes.baselines.BaseMethod}

# For the kind node_classification
SAIRUS: {class: fewlabel.Sairus}
Joined-views-RF: {class: fewlabel.methods.networks.social.sairus.JoinedViewsForest, params: {n_estimators: 100}}
NodeClassifier: {class: fewlabel.NodeClassifier}
HENPC: {class: fewlabel.Henpc}
HENPC-spread: {class: fewlabel.Henpc, params: {spread: true}}
Logistic-attributes: {class: fewlabel.methods.networks.nodes.baselines.NodeLogistic}
Logistic-links: {class: fewlabel.methods.networks.nodes.baselines.NodeLogistic, params: {use: links}}

# For the kind link_prediction
LinkPredictor: {class: fewlabel.LinkPredictor}
EASE: {class: fewlabel.methods.networks.heterogeneous.link_baselines.Ease}
LP-HCLUS: {class: fewlabel.LpHclus}
HOCCLUS2-style: {class: fewlabel.methods.networks.heterogeneous.hocclus.Hocclus2Style}
NoLP: {class: fewlabel.methods.networks.heterogeneous.link_baselines.NoLP}
ncPred: {class: fewlabel.methods.networks.heterogeneous.link_baselines.NcPred}
Degree: {class: fewlabel.methods.networks.heterogeneous.link_baselines.NodeDegree}

# For a table with a graph
Neighbour-vote: {class: fewlabel.DiffusionVote, params: {n_steps: 1, normalize: false}}
Diffusion-vote: {class: fewlabel.DiffusionVote, twin: Neighbour-vote}
Network-RF: {class: fewlabel.NetworkForestClassifier, twin: RF}
