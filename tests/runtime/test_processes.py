import os
import threading
import time
from functools import partial

import numpy as np
import pytest

from tests.invented import reviews
from topicweft import TopicweftError, read_corpus
from topicweft.phrases.matching import match_phrases
from topicweft.runtime import processes, threads
from topicweft.runtime.processes import map_in_processes, using_processes
from topicweft.text.counting import count_matrix
from topicweft.text.tokens import tokenize

MUCH = 10**9


def fail_in_a_child(parent, how, item):
    if os.getpid() != parent:
        if how == "exit":
            os._exit(9)
        raise TopicweftError("the disk is full")
    time.sleep(0.02)  # the parent takes every item until the child has started


@pytest.mark.parametrize(("how", "message"), [("raise", "the disk is full"), ("exit", "died")])
def test_a_childs_failure_reaches_the_caller(how, message):
    with pytest.raises(TopicweftError, match=message), using_processes(2):
        map_in_processes(partial(fail_in_a_child, os.getpid(), how), range(50), MUCH)


def test_no_child_starts_unless_it_is_allowed_and_worth_it():
    def own_work(item):  # which could not be sent to a child unnoticed
        return item, os.getpid()

    expected = [(item, os.getpid()) for item in range(5)]
    assert map_in_processes(own_work, range(5), MUCH) == expected
    with using_processes(2):
        assert map_in_processes(own_work, range(5), 1000) == expected
        with using_processes(1):
            assert map_in_processes(own_work, range(5), MUCH) == expected


def test_text_is_prepared_alike_by_one_process_and_by_three(monkeypatch):
    texts = [
        "",
        "机器 学习 很 有趣",
        {"sentences": ["Given. As one"]},
        "机器学习很有趣。",
        *(d.text for d in reviews()),
        "",
    ]
    texts = [text if isinstance(text, dict) else {"text": text} for text in texts]

    def prepared():
        corpus = read_corpus(texts)
        tokens = tokenize(corpus)
        pairs = [" ".join(tokens.types[word] for word in tokens.ids[at : at + 2]) for at in range(20, 200, 7)]
        counts = count_matrix(tokens.ids, tokens.document_token_starts, len(tokens.types))
        arrays = tokens.ids, tokens.case, tokens.joined, tokens.sentence_starts, tokens.document_starts
        return corpus, tokens.types, [*arrays, counts.toarray(), *match_phrases(tokens, sorted(set(pairs)))]

    alone = prepared()
    monkeypatch.setattr(processes, "CHARACTERS_PER_PROCESS", 100)
    monkeypatch.setattr("topicweft.io._BATCH_CHARACTERS", 500)
    monkeypatch.setattr(threads, "_RANGE_ITEMS", 100)
    with using_processes(3):
        shared = prepared()
        assert processes.processes_for(MUCH) == 3
    assert shared[:2] == alone[:2]
    assert len(alone[2][-1]) > 20
    for found, expected in zip(shared[2], alone[2], strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)


def test_when_one_of_two_jobs_fails_the_other_stops_at_its_next_item():
    started, done = threading.Event(), []

    def fail():
        started.wait()
        raise TopicweftError("the first failed")

    def step(item):
        started.set()
        time.sleep(0.01)
        done.append(item)

    with pytest.raises(TopicweftError, match="the first failed"):
        threads.side_by_side(fail, lambda: threads.map_together(step, range(3000), 1), 2)
    assert 0 < len(done) < 3000


def test_a_chore_waits_until_the_children_have_work_unless_there_are_none():
    done = []
    with processes.using_processes(2):
        processes.while_children_work(lambda: done.append("at once"))
        processes.processes_for(processes.CHARACTERS_PER_PROCESS)
        processes.while_children_work(lambda: done.append("later"))
        assert done == ["at once"]
        for _ in range(2):
            assert processes.map_in_processes(abs, [-1, -2], processes.CHARACTERS_PER_PROCESS) == [1, 2]
    assert done == ["at once", "later"]
