"""Learning when labels are scarce. Public names load on first use, so importing the package costs nothing."""

from importlib import import_module
from typing import Any

HOMES = {
    "Hierarchy": "core.types.hierarchy",
    "InputError": "core.errors",
    "InputWarning": "core.errors",
    "NotApplicable": "core.errors",
    "SemiSupervisedKFold": "core.learning.folds",
    "TableEncoder": "core.learning.encoding",
    "read_table": "data.tables.read",
    "TextEncoder": "encoders.text",
    "ImageEncoder": "encoders.image",
    "MoleculeEncoder": "encoders.molecule",
    "PCTClassifier": "methods.trees.tree",
    "PCTRegressor": "methods.trees.tree",
    "PCTForestClassifier": "methods.trees.forest",
    "PCTForestRegressor": "methods.trees.forest",
    "NeighborGraph": "methods.graph.builder",
    "LabelPropagation": "methods.graph.propagation",
    "HarmonicFunction": "methods.graph.harmonic",
    "HarmonicRegressor": "methods.graph.harmonic",
    "PoissonLearning": "methods.graph.poisson",
    "DiffusionVote": "methods.graph.diffusion",
    "NetworkForestClassifier": "methods.graph.network_forest",
    "MinCut": "methods.graph.mincut",
    "KNeighborsClassifier": "methods.graph.neighbors",
    "KNeighborsRegressor": "methods.graph.neighbors",
    "Database": "core.types.database",
    "read_database": "data.linked",
    "RelationalTree": "methods.relational.tree",
    "RelationalForest": "methods.relational.forest",
    "RelationalBoosting": "methods.relational.boosting",
    "SelfTrainingClassifier": "methods.classic.self_training",
    "PropagateThenTrain": "methods.classic.propagate_then_train",
    "GaussianMixtureClassifier": "methods.classic.gaussian_mixture",
    "NaiveBayesEM": "methods.classic.naive_bayes",
    "ClusterThenLabel": "methods.classic.cluster_then_label",
    "labeling_function": "methods.weak.functions",
    "apply_functions": "methods.weak.functions",
    "ABSTAIN": "core.types.votes",
    "S3VM": "methods.classic.s3vm",
    "MajorityVote": "methods.weak.majority",
    "DawidSkene": "methods.weak.dawid_skene",
    "LabelModel": "methods.weak.label_model",
    "EndModel": "methods.weak.end_model",
    "GCN": "methods.deep.gcn",
    "GCNRegressor": "methods.deep.gcn",
    "DeepClassifier": "methods.deep.classifier",
    "SeriesEncoder": "encoders.series",
    "dtw_distances": "methods.series.dtw",
    "DTWClassifier": "methods.series.nearest",
    "DTWSelfTraining": "methods.series.nearest",
    "NetworkSeriesRegressor": "methods.series.network",
    "InverseDistance": "methods.series.baselines",
    "TimeInterpolation": "methods.series.baselines",
    "Kriging": "methods.series.baselines",
    "query": "methods.active.query",
    "StreamSampler": "methods.active.stream",
    "Genere": "methods.networks.genes.genere",
    "Sairus": "methods.networks.social.sairus",
    "Henpc": "methods.networks.heterogeneous.henpc",
    "LpHclus": "methods.networks.heterogeneous.lp_hclus",
    "HeterogeneousNetwork": "core.types.network",
    "morans_i": "methods.networks.autocorrelation",
    "homophily": "methods.networks.autocorrelation",
    "read_network": "data.network_files",
    "read_expression": "data.network_files",
    "SelfTrainingRegressor": "methods.classic.self_training_forest",
    "EmbeddingClassifier": "methods.embedding.estimators",
    "EmbeddingRegressor": "methods.embedding.estimators",
    "LinearProbeClassifier": "methods.embedding.estimators",
    "LinearProbeRegressor": "methods.embedding.estimators",
    "AutoClassifier": "automatic.auto",
    "AutoRegressor": "automatic.auto",
}
__all__ = list(HOMES)


def __getattr__(name: str) -> Any:
    if name not in HOMES:
        raise AttributeError(f"module 'fewlabel' has no attribute {name!r}")
    return getattr(import_module(f"fewlabel.{HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(HOMES)
