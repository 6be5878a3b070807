"""`python -m tests.models.write_fixtures [NAME ...]` saves small models of the newest format, with their answers."""

import json
import logging
import sys
from pathlib import Path

from tests.invented import reviews, small_model
from topicweft import edit, load_model
from topicweft.models.archive import FORMAT_VERSION
from topicweft.models.methods import METHODS

FOLDER = Path(__file__).with_name(f"format_{FORMAT_VERSION}")


def fitted(name):
    if name.endswith("-edited"):
        merged = edit(fitted(name.removesuffix("-edited")), reviews(120), merge=[[0, 1]])
        return edit(merged, reviews(120), split=[0], theme={"Both": [0]})
    model = small_model(name.removesuffix("-labelled"), max_iter=10)
    if name.endswith("-labelled"):
        return model.fit(reviews(30, labelled=True), sentence_labels=True)
    return model.fit(reviews(120 if name == "phrasectm-plus" else 30))  # enough to learn what no topic fits


def write(names):
    FOLDER.mkdir(exist_ok=True)
    path = FOLDER / "answers.json"
    answers = json.loads(path.read_text()) if path.exists() else {"texts": [one.text for one in reviews(3, seed=1)]}
    for name in names:
        fitted(name).save(FOLDER / f"{name}.model")
        model = load_model(FOLDER / f"{name}.model")
        shares = model.transform(answers["texts"]).round(3).tolist()
        answers[name] = {"names": model.topic_names_, "terms": model.topics(2)["term"].tolist(), "shares": shares}
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in answers.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    write(sys.argv[1:] or [*METHODS, "strtm-plus-labelled", "strtm-plus-edited", "phrasectm-plus-edited"])
