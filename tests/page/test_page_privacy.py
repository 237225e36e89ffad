"""Reports get forwarded, so they hold no rows, identifiers or local paths."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.records.privacy import publishable


def test_no_output_holds_identifiers_left_out_values_or_paths(tmp_path, write, table_of):
    table = table_of(["stay", "leave"], 120)
    table["name"] = [f"Surname{at}, Given{at}" for at in range(120)]
    table["email"] = [f"person{at}@example.com" for at in range(120)]
    table["branch"] = ["hiddenplace-a", "hiddenplace-b", "hiddenplace-c"] * 40
    table["customer_id"] = np.arange(77700001, 77700121)
    (tmp_path / "secret folder").mkdir()
    table.to_csv(tmp_path / "secret folder" / "people.csv", index=False)
    write(
        "leaky.py",
        """
        class Leaky:
            def fit(self, X, y):
                raise OSError(f"cannot open {__file__}: row {X[0]} of person7@example.com\\n{X}")

            def predict(self, X): ...
        """,
    )
    config = write(
        "c.yaml",
        f"""
        # A comment that names Surname3.
        history: {tmp_path}/secret folder/history
        export: [svg, dot]
        sections: [changes, summary, data, scores, boundaries, trees, importance, history]
        datasets:
          people: {{file: "{tmp_path}/secret folder/people.csv", target: label, exclude: branch}}
          inline:
            data: {{x: [1,2,3,4], who: [Surname1, Surname2, Surname3, Surname4], y: [a,a,b,b]}}
            target: y
            features: [x]
            split: none
        models:
          Tree: decision_tree
        """,
    )
    baseline = reportgen.accept(config)
    config.write_text(config.read_text() + "  Leaky: leaky.Leaky\n")
    report = reportgen.check(config)
    stored = [baseline, *(tmp_path / "secret folder" / "history").iterdir()]
    outputs = report.files | {path.name: path.read_bytes() for path in stored}
    assert "OSError: cannot open" in report.html
    assert "people.csv" in report.html
    for name, content in outputs.items():
        for secret in (
            "Surname",
            "@example",
            "hiddenplace",
            "777000",
            "secret folder",
            tmp_path.name,
        ):
            assert secret not in content.decode(), (name, secret)


def test_points_false_leaves_every_point_out(table_of):
    def markers(points):
        report = reportgen.compare(
            {"SVM": "svm"},
            {"d": (table_of(["a", "b"]), "label")},
            points=points,
            cv="none",
            sections=["boundaries", "closeups"],
        )
        return report.html.count('<use href="#m')

    assert markers(True) > 90
    assert markers(False) < 15  # the axes' ticks


@pytest.mark.parametrize(
    ("message", "kept"),
    [
        ("no file '/home/ann/my data/x.csv'", "no file '…/x.csv'"),
        (r"no file C:\Users\ann\x.csv", "no file …/x.csv"),
        ("could not convert 'Dream' for 'island'", "could not convert '…' for 'island'"),
        ("bad row [1.5, 2, 3]\narray([[1, 2]])", "bad row […]"),
        ("see https://example.com/docs/page.html", "see https://example.com/docs/page.html"),
        ("needs n/2 rows and/or 1/3", "needs n/2 rows and/or 1/3"),
    ],
)
def test_a_library_message_loses_paths_and_data_but_nothing_else(message, kept):
    assert publishable(message, {"Dream"}) == kept


def test_the_page_does_not_grow_with_the_rows():
    def report(rows):
        random = np.random.default_rng(0)
        X = pd.DataFrame(random.normal(size=(rows, 2)), columns=["a", "b"])
        y = X.a + random.normal(size=rows) > 0
        return reportgen.compare({"Bayes": "naive_bayes"}, {"d": (X, y)}, cv="none")

    small, large = report(2_000), report(60_000)
    assert len(large.html) < 1.15 * len(small.html)
    assert "random sample of 800 of" in large.html
    assert np.sum(large.results["datasets"]["d"]["models"]["Bayes"]["confusion"]) == 15_000
