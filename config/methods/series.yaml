# For time series. The learners of tables take them as they are, by a SeriesEncoder.
DTW-1-NN: {class: fewlabel.DTWClassifier, tasks: [binary, multiclass], unlabeled: drop}
DTW-self-training: {class: fewlabel.DTWSelfTraining, tasks: [binary, multiclass], twin: DTW-1-NN}

# For the kind network_series. Kriging is the twin: the same covariances, with no use of time or of the unknown cells.
Space-time: {class: fewlabel.NetworkSeriesRegressor, twin: Kriging}
Kriging: {class: fewlabel.Kriging}
Inverse-distance: {class: fewlabel.InverseDistance}
Time-interpolation: {class: fewlabel.TimeInterpolation}
