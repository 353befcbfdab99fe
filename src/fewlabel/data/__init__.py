"""Datasets: the catalogue, downloads, readers and simulators."""
