"""The table, models and folds of bank.yaml, for the peers that share them."""

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def read_bank(path):
    table = pd.read_csv(path, sep=";")
    return table.drop(columns="y"), table["y"].to_numpy(object)


def pipelines():
    models = {
        "Logistic": LogisticRegression(),
        "SVM": SVC(),
        "Tree": DecisionTreeClassifier(random_state=0),
        "Forest": RandomForestClassifier(random_state=0),
        "Neighbours": KNeighborsClassifier(),
    }
    columns = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    return {name: make_pipeline(columns, model) for name, model in models.items()}
