"""skore's comparison of the five models, on all cores, saved as HTML. Usage: bank_skore.py CSV"""

import sys
from pathlib import Path

import skore
from bank_models import FOLDS, pipelines, read_bank

X, y = read_bank(sys.argv[1])
report = skore.evaluate(pipelines(), X, y, splitter=FOLDS, pos_label="yes", n_jobs=-1)
Path("skore.html").write_text(report._repr_html_(), encoding="utf-8")  # its only HTML export
