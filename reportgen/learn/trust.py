"""What a skops file may hold without being marked as trusted."""

from collections.abc import Iterator
from typing import Any

import numpy as np

# What the short model types, XGBoost and LightGBM hold beyond skops's own list. Each only holds
# data: none calls anything that the file names. Exact names only, never a prefix.
DATA_TYPES = frozenset(
    {
        "collections.OrderedDict",
        "collections.defaultdict",
        "lightgbm.basic.Booster",
        "lightgbm.sklearn.LGBMClassifier",
        "numpy.dtype",
        "scipy.sparse._csr.csr_matrix",
        "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
        "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
        "sklearn.gaussian_process.kernels.ConstantKernel",
        "sklearn.gaussian_process.kernels.Matern",
        "sklearn.gaussian_process.kernels.Product",
        "sklearn.gaussian_process.kernels.RBF",
        "sklearn.gaussian_process.kernels.Sum",
        "sklearn.gaussian_process.kernels.WhiteKernel",
        "sklearn.metrics._dist_metrics.ChebyshevDistance64",
        "sklearn.metrics._dist_metrics.EuclideanDistance64",
        "sklearn.metrics._dist_metrics.ManhattanDistance64",
        "sklearn.metrics._dist_metrics.MinkowskiDistance64",
        "sklearn.neighbors._ball_tree.BallTree",
        "sklearn.neighbors._kd_tree.KDTree",
        "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
        "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
        "sklearn.tree._tree.Tree",
        "xgboost.core.Booster",
        "xgboost.sklearn.XGBClassifier",
    }
)


def has_sound_trees(model: Any) -> bool:
    """skops distrusts trees because scikit-learn follows their indexes without checking them."""
    for part, width in _parts(model):
        if type(part).__name__ == "Tree":
            nodes = part.__getstate__()["nodes"]
            fields, inner = ("left_child", "right_child", "feature"), nodes["left_child"] != -1
        elif type(part).__name__ == "TreePredictor":
            nodes = part.nodes
            fields, inner = ("left", "right", "feature_idx"), nodes["is_leaf"] == 0
        else:
            continue
        left, right, feature = (nodes[name][inner] for name in fields)
        children, parents = np.array([left, right]), np.flatnonzero(inner)
        descends = len(nodes) and ((parents < children) & (children < len(nodes))).all()
        if not (descends and ((feature >= 0) & (feature < width)).all()):
            return False
    return True


def _parts(model: Any) -> Iterator[tuple[Any, int]]:
    """Every object inside, with the number of features of the estimator that holds it."""
    pending, seen = [(model, 0)], set()
    while pending:
        part, width = pending.pop()
        if (id(part), width) in seen:
            continue
        seen.add((id(part), width))
        yield part, width
        if isinstance(part, np.ndarray):
            inside = list(part.flat) if part.dtype == object else []
        elif isinstance(part, list | tuple):
            inside = list(part)
        else:
            fields = part if isinstance(part, dict) else getattr(part, "__dict__", {})
            inside, width = list(fields.values()), fields.get("n_features_in_", width)
        pending += [(one, width) for one in inside if not isinstance(one, str | int | float | type)]
