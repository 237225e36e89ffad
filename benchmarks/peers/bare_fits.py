"""A config's fits and held-out predictions in plain scikit-learn on all cores, with no report.

Usage: bare_fits.py CONFIG, for a config in JSON with numeric tables and dotted model types.
"""

import json
import sys
from pathlib import Path
from pydoc import locate

import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.parallel import Parallel, delayed


def accuracy(spec, X, y, fit, held_out):
    model = make_pipeline(StandardScaler(), locate(spec["type"])(**spec["params"]))
    return model.fit(X[fit], y[fit]).score(X[held_out], y[held_out])


path = Path(sys.argv[1])
config, fits = json.loads(path.read_text()), []
for dataset in config["datasets"].values():
    table = pd.read_csv(path.parent / dataset["file"])
    y, X = table.pop(dataset["target"]).to_numpy(), table.to_numpy()
    train, test = train_test_split(table.index.to_numpy(), stratify=y, random_state=0)
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=config["cv"]["repeats"], random_state=0)
    splits = [(train, test), *((train[a], train[b]) for a, b in folds.split(train, y[train]))]
    for spec in config["models"].values():
        fits += [delayed(accuracy)(spec, X, y, *rows) for rows in splits]
print(Parallel(n_jobs=-1)(fits))
