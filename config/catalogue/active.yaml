# For the example of binary search against passive sampling.
datasets:
  sim_thresholds: {task: threshold, reader: thresholds}
