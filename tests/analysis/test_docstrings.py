import doctest
import inspect
import re

import pytest

from tests.invented import shop_table
from topicweft import (
    changes,
    compare,
    effects,
    evaluate,
    extract,
    plot,
    pyldavis_arrays,
    subjects_by_part,
    to_label,
    typical_documents,
    typical_sentences,
    write_report,
)
from topicweft.analysis.examples import unusual_orders


@pytest.mark.parametrize(
    "function",
    [
        typical_documents,
        typical_sentences,
        unusual_orders,
        pyldavis_arrays,
        write_report,
        to_label,
        evaluate,
        effects,
        compare,
        changes,
        extract,
        plot,
        subjects_by_part,
    ],
)
def test_the_docstring_has_every_parameter_and_an_example_that_runs(function, tmp_path, monkeypatch):
    text = inspect.getdoc(function)
    assert re.findall(r"(?m)^(\w+): ", text) == list(inspect.signature(function).parameters)
    example = "".join(line.source for line in doctest.DocTestParser().get_examples(text))
    assert f"{function.__name__}(" in example
    shop_table(21).drop(columns="id").to_csv(tmp_path / "reviews.csv", index=False)
    monkeypatch.chdir(tmp_path)
    exec(example, {})
