"""Bare cross_validate on all cores, with no report. Usage: bank_cross_validate.py CSV"""

import sys

from bank_models import FOLDS, pipelines, read_bank
from sklearn.model_selection import cross_validate

X, y = read_bank(sys.argv[1])
for name, model in pipelines().items():
    scoring = ["accuracy", "balanced_accuracy", "f1", "roc_auc"]
    scoring += ["neg_log_loss"] if hasattr(model, "predict_proba") else []
    scores = cross_validate(model, X, y == "yes", cv=FOLDS, scoring=scoring, n_jobs=-1)
    print(name, {metric: scores[f"test_{metric}"].mean() for metric in scoring})
