"""The 12 fits of four_by_three.yaml, each predicted on a mesh of step 0.005 and contoured."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_circles, make_classification, make_moons
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

STEP, MARGIN, SEED = 0.005, 0.5, 123

datasets = [
    make_moons(200, noise=0.05, random_state=SEED),
    make_circles(200, noise=0.1, factor=0.5, random_state=SEED),
    make_classification(200, 2, n_redundant=0, n_clusters_per_class=1, random_state=SEED),
]
models = {
    "Logistic": LogisticRegression(),
    "SVM": SVC(),
    "Tree": DecisionTreeClassifier(random_state=SEED),
    "Forest": RandomForestClassifier(random_state=SEED),
}

figure, grid = plt.subplots(len(datasets), len(models) + 1, figsize=(15, 9))
for (X, y), row in zip(datasets, grid, strict=True):
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, random_state=SEED)
    xx, yy = np.meshgrid(*(np.arange(v.min() - MARGIN, v.max() + MARGIN, STEP) for v in X.T))
    for (name, model), ax in zip(models.items(), row[1:], strict=True):
        labels = model.fit(X_train, y_train).predict(np.column_stack([xx.ravel(), yy.ravel()]))
        ax.contourf(xx, yy, labels.reshape(xx.shape), cmap="RdBu", alpha=0.4)
        ax.set_title(f"{name} {model.score(X_test, y_test):.2f}")
    for ax in row:
        ax.scatter(*X_train.T, c=y_train, cmap="bwr_r", marker="x")
        ax.scatter(*X_test.T, c=y_test, cmap="bwr_r", edgecolors="black")
figure.savefig("mesh.png")
