"""The outcome of `check` for a CI server, a pull request and a failed test."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from reportgen.page.words import Words, score_text
from reportgen.records.changes import Comparison, ModelChange
from reportgen.records.text import one_line


def headline(t: Words, comparison: Comparison) -> str:
    return t("changes.pass") if comparison.ok else t("changes.fail", count=comparison.regressions)


def failure_lines(t: Words, comparison: Comparison) -> Iterator[str]:
    for dataset in comparison.datasets:
        yield from (f"{dataset.dataset}: {t(failure)}" for failure in dataset.failures)
        for model in dataset.models:
            yield from (f"{dataset.dataset} / {model.model}: {t(one)}" for one in model.failures)


def note_lines(t: Words, comparison: Comparison) -> Iterator[str]:
    yield from map(t, comparison.notes)
    for dataset in comparison.datasets:
        yield from (f"{dataset.dataset}: {t(one)}" for one in dataset.notes)
        for model in dataset.models:
            yield from (f"{dataset.dataset} / {model.model}: {t(one)}" for one in model.notes)


def score_table(t: Words, comparison: Comparison) -> list[list[str]]:
    """A header, then expected against actual for each model."""

    def measure(model: ModelChange) -> str:
        return model.metric and f"{t.metric(model.metric)} ({t(f'split.{model.split}')})"

    header = ("page.dataset", "page.model", "changes.measure", "changes.old", "changes.new")
    return [[*map(t, header), t("changes.result")]] + [
        [
            d.dataset,
            m.model,
            measure(m),
            *map(score_text, (m.old, m.new)),
            t(f"changes.{m.outcome}"),
        ]
        for d in comparison.datasets
        for m in d.models
    ]


def junit_xml(t: Words, comparison: Comparison) -> bytes:
    """A suite per dataset, with a case for its data and one for each model."""
    root = ElementTree.Element("testsuites", name="reportgen")
    for dataset in comparison.datasets:
        name = one_line(dataset.dataset)
        suite = ElementTree.SubElement(root, "testsuite", name=name)
        cases = [ModelChange("(data)", failures=dataset.failures), *dataset.models]
        for change in cases:
            title, notes = change.model, [*change.notes, *comparison.notes, *dataset.notes]
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=one_line(title))
            lines = [one_line(t(one)) for one in (*change.failures, *notes)]
            if change.failures or not change.works:
                tag, kind = ("failure", "regression") if change.failures else ("error", "failed")
                fault = ElementTree.SubElement(case, tag, message=lines[0], type=kind)
                fault.text = "\n".join(lines)
            elif lines:
                ElementTree.SubElement(case, "system-out").text = "\n".join(lines)
    for holder in (root, *root):
        holder.set("tests", str(len(holder.findall(".//testcase"))))
        holder.set("failures", str(len(holder.findall(".//failure"))))
        holder.set("errors", str(len(holder.findall(".//error"))))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def summary_md(t: Words, comparison: Comparison) -> bytes:
    lines = [f"## {headline(t, comparison)}", ""]
    lines += [f"- **{_literal(line)}**" for line in failure_lines(t, comparison)]
    header, *rows = score_table(t, comparison)
    table = [f"| {' | '.join(map(_literal, row))} |" for row in (header, *rows)]
    lines += ["", table[0], "|---|---|---|--:|--:|---|", *table[1:], ""]
    lines += [f"- {_literal(line)}" for line in note_lines(t, comparison)]
    return ("\n".join(lines).replace("\n\n\n", "\n\n").rstrip() + "\n").encode()


def _literal(text: str) -> str:
    """Markdown, HTML, maths and mentions all stay text."""
    text = re.sub(r"([\\`*_\[\]<>|~$&#@!])", r"\\\1", one_line(text).strip())
    return re.sub(r"^\d*(?=[.)] )|^(?=[-+])", r"\g<0>\\", text)  # or it would open a list
