"""The input's columns that a user asks to have copied into a table of results."""

import datetime
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from topicweft.corpus.cells import given_text
from topicweft.corpus.metadata import cell_text, column_names, filled_names, find_name, json_value

if TYPE_CHECKING:
    import pandas as pd

_SHORTEST_NUMBER = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]+)?")


def kept_columns(corpus: Any, keep: Sequence[str], as_given: bool = False) -> "pd.DataFrame":
    """The input's columns that `--keep` names, with a row for each document. `all` stands for all the metadata.

    They are numbers and dates to compute with; or, `as_given`, the file's own cells to copy into a table of results.
    """
    import pandas as pd

    if not keep:
        return pd.DataFrame(index=pd.RangeIndex(len(corpus)))
    roles = {
        "id_column": lambda d: d.id,
        "text_column": lambda d: d.text,
        "label_column": lambda d: "; ".join(d.labels),
    }
    own = {name: get for role, get in roles.items() if (name := corpus.reading.get(role))}
    if as_given and corpus.cells is not None:
        names = filled_names(corpus.cells)
        frame = pd.DataFrame({name: _given([row.get(name) for row in corpus.cells]) for name in names})
        frame = frame.set_axis(column_names(names), axis="columns").reindex(range(len(corpus)))
        others = [name for name in frame if name not in own]
    else:
        frame = corpus.metadata.reset_index(drop=True)
        frame.columns = others = column_names(list(frame.columns))
    columns = [name for name in corpus.reading.get("columns", []) if name in own or name in others]
    known = list(dict.fromkeys([*columns, *others]))
    chosen = [name for word in keep for name in (others if word == "all" else [find_name(word, known, "--keep")])]
    for name in set(chosen) - set(frame):
        frame[name] = list(map(own[name], corpus))
    return frame[list(dict.fromkeys(chosen))]


def _given(cells: list[Any]) -> "pd.Series":
    """Text becomes numbers only where each would be written again with the same characters, as 1.10 would not."""
    import pandas as pd

    cells = [cell_text(given_text(cell)) if isinstance(cell, str) else cell for cell in cells]
    if all(cell is None or (isinstance(cell, str) and _SHORTEST_NUMBER.fullmatch(cell)) for cell in cells):
        numbers = [cell and (float(cell) if "." in cell else int(cell)) for cell in cells]
        cells = numbers if [None if one is None else str(one) for one in numbers] == cells else cells
    kinds = {type(cell) for cell in cells if cell is not None}
    if kinds == {int}:  # a spreadsheet would round a long one, such as a tweet's id
        is_short = all(abs(cell or 0) < 10**15 for cell in cells)
        return pd.Series(cells, dtype="Int64") if is_short else pd.Series(list(map(cell_text, cells)))
    if kinds == {datetime.datetime} or kinds == {str}:
        return pd.Series(cells)
    return pd.Series([json_value(cell) if isinstance(cell, set | dict) else cell for cell in cells], dtype=object)


def with_kept(table: "pd.DataFrame", kept: "pd.DataFrame", corpus: Any) -> "pd.DataFrame":
    """An output with the kept columns after its own. A name that is taken, in any case, gets `input_` before it."""
    table = table.reset_index(drop=True)
    if "sentence" in table:  # an empty document has a row too
        kept = kept.loc[kept.index.repeat([len(document.sentences) or 1 for document in corpus])]
    own = {name.casefold() for name in table}
    names: list[str] = []
    for given in kept:
        name = given
        while name.casefold() in own or name in names or (name != given and name in kept):
            name = f"input_{name}"
        names.append(name)
    return table.join(kept.set_axis(names, axis="columns").reset_index(drop=True))
