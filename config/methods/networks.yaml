# For the kind gene_network
GENERE: {class: fewlabel.Genere}
GENERE-1VI: {class: fewlabel.Genere, params: {n_views: 1, n_iter: 1}}
Borda: {class: fewlabel.methods.networks.gene_baselines.Borda}
TopK: {class: fewlabel.methods.networks.gene_baselines.TopK}
Base-method: {class: fewlabel.methods.networks.gene_baselines.BaseMethod}

# For the kind node_classification
SAIRUS: {class: fewlabel.Sairus}
Joined-views-RF: {class: fewlabel.methods.networks.sairus.JoinedViewsForest, params: {n_estimators: 100}}
HENPC: {class: fewlabel.Henpc}
Logistic-attributes: {class: fewlabel.methods.networks.node_baselines.NodeLogistic}
Logistic-links: {class: fewlabel.methods.networks.node_baselines.NodeLogistic, params: {use: links}}

# For the kind link_prediction
LP-HCLUS: {class: fewlabel.LpHclus}
HOCCLUS2-style: {class: fewlabel.methods.networks.hocclus.Hocclus2Style}
NoLP: {class: fewlabel.methods.networks.link_baselines.NoLP}
ncPred: {class: fewlabel.methods.networks.link_baselines.NcPred}
Degree: {class: fewlabel.methods.networks.link_baselines.NodeDegree}
