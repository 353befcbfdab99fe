GCN-no-edges: {class: fewlabel.GCN, regressor: fewlabel.GCNRegressor, params: {edges: false}}
GCN: {class: fewlabel.GCN, regressor: fewlabel.GCNRegressor, twin: GCN-no-edges}
