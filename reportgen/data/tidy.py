"""From the cells under a header to a table, without what only decorates it."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data import cells as text
from reportgen.data.layout import FIGURE, Layout
from reportgen.data.table import Cells, Table, name_columns
from reportgen.records.base import Array, note

FOOTER_ROWS = 50
TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|合計|総計|計", re.IGNORECASE)
RULE = r"^\s*:?[-=_]{3,}[-=_+: ]*$"


def tidy_table(source: str, layout: Layout, cells: list[Cells], lines: Array) -> Table:
    header = [*(layout.header or []), *[""] * len(cells)][: len(cells)]
    names, renamed = name_columns(header)
    table = Table(source, names, cells, lines, notes=[*layout.notes, *renamed])

    blank = _rows_where(cells, [r"^[\s\p{Z}]*$|" + RULE] * len(cells), if_null=True)
    repeated = np.zeros(len(table), bool)
    if layout.header:
        patterns = [rf"^[\s\x{{feff}}]*\Q{name}\E\s*$" for name in header]
        named = [index for index, name in enumerate(header) if name and "\\E" not in name]
        if named:
            repeated = _rows_where([cells[i] for i in named], [patterns[i] for i in named], False)
    footer, total = _closing_rows(table, blank)

    spacers = frozenset(
        index for index, name in enumerate(header) if not name and not is_filled(cells[index]).any()
    )
    counts = {
        "reading.blank_rows": int(blank.sum()),
        "reading.repeated_header": int(repeated.sum()),
        "reading.footer_lines": len(footer),
        "reading.total_row": len(total),
        "reading.blank_columns": len(spacers),
    }
    notes = [note(key, n=count) for key, count in counts.items() if count]
    wanted = ~(blank | repeated)
    wanted[footer + total] = False
    return replace(table, notes=table.notes + notes, spacers=spacers).keep(wanted)


def is_filled(cells: Cells) -> Array:
    if not text.is_text(cells):
        return text.to_numpy(cells.is_valid())
    return text.to_numpy(pc.not_equal(pc.utf8_trim_whitespace(cells), "").fill_null(False))


def _rows_where(columns: list[Cells], patterns: list[str], if_null: bool) -> Array:
    """The rows in which every cell matches. Few survive the first column, so this is quick."""
    found = np.ones(len(columns[0]), bool)
    for cells, pattern in zip(columns, patterns, strict=True):
        if not found.any():
            break
        remaining = text.as_text(cells if found.all() else cells.filter(pa.array(found)))
        matched = pc.match_substring_regex(remaining, pattern).fill_null(if_null)
        found[found] = text.to_numpy(matched)
    return found


def _closing_rows(table: Table, blank: Array) -> tuple[list[int], list[int]]:
    """Notes of one cell below the table, and a row of totals above them."""
    footer: list[int] = []
    if len(table.cells) < 2:
        return footer, []
    rows = np.flatnonzero(~blank)
    for row in map(int, rows[:0:-1][:FOOTER_ROWS]):
        values = [cells[row].as_py() for cells in table.cells]
        filled = [index for index, value in enumerate(values) if str(value or "").strip()]
        first = values[filled[0]] if filled else None
        if not isinstance(first, str) or FIGURE.fullmatch(first.strip()):
            break
        is_alone = sum(value is not None and bool(str(value).strip()) for value in values) == 1
        is_total = TOTAL.fullmatch(first.strip()) is not None
        set_apart = blank[max(0, row - 5) : row].any() or re.search(r"[\s:：#*※。]", first.strip())
        if not (is_total or (is_alone and set_apart)):
            break
        if pc.sum(pc.equal(table.cells[filled[0]], first)).as_py() > 1:
            break
        if not is_alone:
            return footer, [row]
        footer.append(row)
    return footer, []
