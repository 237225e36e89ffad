import os
import shutil

import numpy as np
import pandas as pd
import pytest

import reportgen

FIVE_MODELS = {
    "Logistic": "logistic_regression",
    "SVM": "svm",
    "Tree": "decision_tree",
    "Forest": "random_forest",
    "Neighbours": "knn",
}


@pytest.fixture(scope="session")
def five_models():
    return dict(FIVE_MODELS)


@pytest.fixture(scope="session")
def full_pages(tmp_path_factory):
    """A page with every section, a regression and a failed model, in both languages."""
    folder = tmp_path_factory.mktemp("full")
    config = folder / "full.yaml"
    text = """
cv: {folds: 3, repeats: 1}
resolution: 128
history: history
author: The data team
datasets:
  penguins:
    builtin: penguins
    notes: Measured in Antarctica.
    predict: [{bill_length_mm: 44, flipper_length_mm: 194}]
  moons: {generator: moons, params: {n_samples: 120, noise: 0.25}}
models:
  Logistic: logistic_regression
  SVM: linear_svm
  Tree: {type: decision_tree, search: {criterion: [gini, entropy]}, params: {max_depth: 4}}
  Forest: {type: random_forest, params: {n_estimators: 8}}
  Network: {type: mlp, params: {max_iter: 12, hidden_layer_sizes: [4]}}
  Neighbours: {type: knn, params: {n_neighbors: 3}}
"""
    config.write_text(text)
    reportgen.accept(config)
    config.write_text(text.replace("depth: 4", "depth: 2").replace("bors: 3", "bors: 3000"))
    reportgen.build(config)
    return {lang: reportgen.check(config, lang=lang).save(folder / lang) for lang in ("en", "ja")}


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
    if path is None:
        missing = pytest.fail if os.environ.get("REPORTGEN_REQUIRE_ALL") else pytest.skip
        missing("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=[*quiet, "--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def table_of():
    """table_of(labels) is a table in which x and y tell the labels apart."""

    def make(labels, rows=90):
        random = np.random.default_rng(0)
        kinds = np.arange(rows) % len(labels)
        x, y = kinds + random.normal(0, 0.2, rows), kinds % 2 + random.normal(0, 0.3, rows)
        return pd.DataFrame({"x": x, "y": y, "label": np.array(labels, object)[kinds]})

    return make
