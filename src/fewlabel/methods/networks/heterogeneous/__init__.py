"""Clusters across types of node: HENPC classifies nodes from them, and LP-HCLUS predicts links."""
