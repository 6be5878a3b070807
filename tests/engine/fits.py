"""Small sharded fits, and a way to step in while they run."""

from itertools import count

from tests.invented import small_model
from topicweft.engine import loop as fitting

SHARDED = ["phrasectm-plus", "phrasectm", "ctm", "word-ctm", "strtm", "strtm-plus"]
N_SHARDS = 8


def sharded(method, work_dir, **settings):
    """Its sample is half of the corpus."""
    if method == "strtm":
        settings.setdefault("n_init", 1)  # or the results that `on_result` counts would be those of its trial starts
    return small_model(method, **{"work_dir": work_dir, "sample_words": 6000, "max_iter": 6, **settings})


def saved(model):
    path = model.work_dir / "model"
    model.save(path)
    return path.read_bytes()


def on_result(patch, number, action):
    """Call `action` as the loop takes in this result, counting from 1."""
    accumulate, results = fitting._accumulate, count(1)

    def watched(totals, statistics):
        if next(results) == number:
            action()
        accumulate(totals, statistics)

    patch.setattr(fitting, "_accumulate", watched)


def interrupt(*_):
    raise KeyboardInterrupt
