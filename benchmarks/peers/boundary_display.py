"""The 30 fits of ten_by_three.yaml, drawn with DecisionBoundaryDisplay into one PNG.

Usage: boundary_display.py RESOLUTION
"""

import sys

import matplotlib.pyplot as plt
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

datasets = [
    make_moons(100, noise=0.3, random_state=0),
    make_circles(100, noise=0.2, factor=0.5, random_state=1),
    make_blobs(100, centers=2, cluster_std=3.0, random_state=2),
]
models = {
    "Neighbours": KNeighborsClassifier(3),
    "Linear SVM": SVC(kernel="linear", C=0.025),
    "RBF SVM": SVC(gamma=2),
    "Gaussian process": GaussianProcessClassifier(random_state=42),
    "Tree": DecisionTreeClassifier(max_depth=5, random_state=42),
    "Forest": RandomForestClassifier(10, max_depth=5, max_features=1, random_state=42),
    "Neural net": MLPClassifier(alpha=1, max_iter=1000, random_state=42),
    "AdaBoost": AdaBoostClassifier(random_state=42),
    "Naive Bayes": GaussianNB(),
    "QDA": QuadraticDiscriminantAnalysis(),
}

figure, grid = plt.subplots(len(datasets), len(models) + 1, figsize=(33, 9))
for (X, y), row in zip(datasets, grid, strict=True):
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.4, random_state=42)
    for (name, model), ax in zip(models.items(), row[1:], strict=True):
        fitted = make_pipeline(StandardScaler(), model).fit(X_train, y_train)
        DecisionBoundaryDisplay.from_estimator(
            fitted, X, grid_resolution=int(sys.argv[1]), cmap="RdBu", alpha=0.8, eps=0.5, ax=ax
        )
        ax.set_title(f"{name} {fitted.score(X_test, y_test):.2f}")
    for ax in row:
        ax.scatter(*X_train.T, c=y_train, cmap="bwr_r", marker="x")
        ax.scatter(*X_test.T, c=y_test, cmap="bwr_r", edgecolors="black")
figure.savefig("boundaries.png")
