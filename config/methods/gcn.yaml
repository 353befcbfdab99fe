GCN-no-edges: {class: fewlabel.GCN, regressor: fewlabel.GCNRegressor, params: {edges: false}, gpu: optional}
GCN: {class: fewlabel.GCN, regressor: fewlabel.GCNRegressor, twin: GCN-no-edges, gpu: optional}
