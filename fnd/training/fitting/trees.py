"""Fitting a random forest or LightGBM, and writing their trees as plain arrays."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from lightgbm import LGBMClassifier
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from fnd.models.kinds.trees import LEAF, Trees
from fnd.models.parts import Matrix, Weights
from fnd.training.workshop import Workshop

_USUAL_LEAF = 20  # LightGBM's own least, which would allow no split among a few dozen posts


class _Tree(NamedTuple):
    columns: NDArray[Any]
    values: NDArray[Any]
    children: NDArray[Any]


def fit_forest(shop: Workshop, inputs: Sequence[str], **settings: Any) -> str:
    """`settings` are those of scikit-learn's RandomForestClassifier."""
    model = RandomForestClassifier(random_state=shop.seed, n_jobs=shop.hardware.threads or -1, **settings)
    model.fit(_training_matrix(shop, inputs), shop.train.fake, sample_weight=shop.train.weights)
    return shop.add("forest", "trees.v1", inputs, Trees.Options(vote=True), forest_weights(model))


def fit_lightgbm(shop: Workshop, inputs: Sequence[str], **settings: Any) -> str:
    """`settings` are those of LGBMClassifier. It gets one thread: on a busy machine, more are slower."""
    leaf = int(np.clip(len(shop.train.examples) // 500, 2, _USUAL_LEAF))
    steady = {"random_state": shop.seed, "deterministic": True, "force_col_wise": True, "n_jobs": 1}
    model = LGBMClassifier(verbose=-1, **{"min_child_samples": leaf, **steady, **settings})
    model.fit(_training_matrix(shop, inputs), shop.train.fake, sample_weight=shop.train.weights)
    return shop.add("lightgbm", "trees.v1", inputs, Trees.Options(vote=False), lightgbm_weights(model))


def _training_matrix(shop: Workshop, inputs: Sequence[str]) -> Matrix:
    return shop.joined(inputs, "train").astype(np.float32)


def forest_weights(model: RandomForestClassifier) -> Weights:
    return _weights([_forest_tree(each.tree_) for each in model.estimators_], model.feature_importances_)


def lightgbm_weights(model: LGBMClassifier) -> Weights:
    trees = [_lightgbm_tree(each["tree_structure"]) for each in model.booster_.dump_model()["tree_info"]]
    return _weights(trees, model.booster_.feature_importance("gain"))


def _forest_tree(tree: Any) -> _Tree:
    leaves = tree.children_left < 0
    chances = tree.value[:, 0, 1] / tree.value[:, 0].sum(axis=1)
    children = np.column_stack([tree.children_left, tree.children_right])
    return _Tree(np.where(leaves, LEAF, tree.feature), np.where(leaves, chances, tree.threshold), children)


def _lightgbm_tree(root: dict[str, Any]) -> _Tree:
    nodes, children = [root], []
    for node in nodes:
        children.append((len(nodes), len(nodes) + 1))
        nodes.extend(node[side] for side in ("left_child", "right_child") if side in node)
    columns = [node.get("split_feature", LEAF) for node in nodes]
    values = [node.get("threshold", node.get("leaf_value")) for node in nodes]
    return _Tree(np.array(columns), np.array(values, np.float64), np.array(children))


def _weights(trees: Sequence[_Tree], importances: NDArray[Any]) -> Weights:
    roots = np.cumsum([0, *(len(tree.values) for tree in trees[:-1])])
    children = [tree.children + root for tree, root in zip(trees, roots, strict=True)]
    return {
        "roots": roots.astype(np.int32),
        "children": np.concatenate(children).astype(np.int32),
        "columns": np.concatenate([tree.columns for tree in trees]).astype(np.int32),
        "values": np.concatenate([tree.values for tree in trees]),
        "importances": (importances / (importances.sum() or 1)).astype(np.float32),
    }
