"""One edit of a model, from the request to the new record."""

from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from topicweft.corpus import Corpus, Document
from topicweft.errors import InputError, SettingsError
from topicweft.models.base import TopicModel
from topicweft.models.editing.describing import Descent, described
from topicweft.models.editing.edited import Edited, as_edited
from topicweft.models.editing.learning import check_enough, learn_addition, learn_split
from topicweft.models.editing.steps import Regrouping, Step, free_units
from topicweft.models.editing.text import Placing, Text
from topicweft.models.phrase.base import PhraseModel
from topicweft.models.phrase.preparing import mine_once
from topicweft.models.phrase.units import with_units
from topicweft.phrases.encoded import words_of


class Request(NamedTuple):
    """Topics go by their numbers in the model that is edited. None is in two of `merge`, `drop` and `split`."""

    merge: list[list[int]]
    drop: list[int]
    split: list[int]
    add: int
    theme: dict[str, list[int]]


class Outcome(NamedTuple):
    model: Edited
    sources: list[list[int]]  # for each topic, those of the old model that its text comes from


def apply_request(old: TopicModel, corpus: Corpus, request: Request) -> Outcome:
    model = as_edited(old)
    if request.add and isinstance(model, PhraseModel) and model.word_topics_ is None:
        raise SettingsError(f"a {model.method} model reads only its phrases, so it cannot tell which text is new")
    merged = {topic: group for group in request.merge for topic in group}
    groups = [merged.get(topic, [topic]) for topic in range(old.n_topics_) if topic not in request.drop]
    groups = [group for number, group in enumerate(groups) if group not in groups[:number]]
    sources = [*groups, *([topic] for topic in request.split), *([] for _ in range(request.add))]
    themes = _carry_themes(old, request.theme, sources)

    text = model.text(_as_units(model, corpus))
    placing = model.place(text)
    if not placing.known_words.any() and not request.add:
        raise InputError("the model knows no word of these documents, so they cannot describe its edited topics")
    steps: list[Step] = []

    def take(step: Step) -> Placing:
        steps.append(step)
        return step.apply(placing, text)

    with threadpool_limits(1):
        if len(groups) < old.n_topics_:
            placing = take(Regrouping(groups=groups))
        for topic in request.split:
            placing = take(learn_split(text, placing, groups.index([topic]), old.topic_names_[topic]))
        if steps:
            model = described(model, Descent(sources[: len(sources) - request.add], old.n_topics_), text, placing)
        if request.add:
            model, text = _with_new_terms(model, text, placing, request.add)
            placing = take(learn_addition(text, placing, request.add))
            model = described(model, Descent(steps[-1].sources(model.n_topics_), model.n_topics_), text, placing)
        asked = {name: value for name, value in request._asdict().items() if value}
        record = {"steps_": [*model.steps_, *steps], "requests_": [*model.requests_, asked]}
        model = replace(model, **record, theme_topics_=themes, themed=None)
        return Outcome(replace(model, themed=_themed(model, text, placing)) if themes else model, sources)


def _themed(model: Edited, text: Text, placing: Placing) -> Edited:
    step = Regrouping(groups=model.theme_groups())
    summed = replace(model, steps_=[*model.steps_, step], theme_topics_={})
    themed = described(summed, Descent(step.groups, model.n_topics_), text, step.apply(placing, text))
    return replace(model, themed=themed).by_themes()  # type: ignore[return-value]


def _carry_themes(old: TopicModel, asked: dict[str, list[int]], sources: list[list[int]]) -> dict[str, list[int]]:
    """A theme follows its topics. One that is given again is replaced, and a new one takes topics from the old."""
    before = {topic: name for name, own in old.themes_.items() if name not in asked for topic in own}
    now = {topic: name for name, own in asked.items() for topic in own}
    themes: dict[str, list[int]] = {name: [] for name in [*old.themes_, *asked]}
    for number, own in enumerate(sources):
        names = sorted({now[one] for one in own if one in now} or {before[one] for one in own if one in before})
        if len(names) > 1:
            raise SettingsError(
                f"the merge of {', '.join(map(str, own))} joins the themes {names[0]!r} and {names[1]!r}; "
                "give its topics one theme in the same edit"
            )
        for name in names:
            themes[name].append(number)
    return {name: own for name, own in themes.items() if own}


def _as_units(model: Edited, corpus: Corpus) -> Corpus:
    """A model that was fitted by passages is also edited and described by them."""
    if (length := getattr(model.fitted, "passage_length_", None)) is None:
        return corpus
    assert isinstance(model, PhraseModel)
    starts = with_units(model.encode(corpus), corpus, length, None, 1).passages()[0].document_starts
    sentences = [sentence for document in corpus for sentence in document.sentences]
    return Corpus(
        (Document(str(first), tuple(sentences[first:end])) for first, end in pairwise(starts)), corpus.reading
    )


def _with_new_terms(model: Any, text: Text, placing: Placing, n_topics: int) -> tuple[Any, Text]:
    """The model and the text, with the words and phrases that the units which no topic fits share."""
    is_open = text.fits_none & free_units(text, placing)
    check_enough(text, int(is_open.sum()), n_topics)
    phrases: dict[str, float] = {}
    if isinstance(model, PhraseModel):
        model, phrases = _mine(
            model, Corpus((text.corpus[row] for row in np.flatnonzero(is_open).tolist()), text.corpus.reading)
        )
        text = text.with_words(model.tokenizer_, model.vocabulary_)
    known, types = set(model.vocabulary_), text.tokens.types
    words = [word for word, is_content in zip(types, text.are_content(types), strict=True) if is_content]
    words = [word for word in words if word not in known]
    held = text.with_words(model.tokenizer_, words).counts > 0
    is_shared = (held.sum(axis=0) >= max(2, model.settings.min_documents)) & (is_open @ held.astype(int) > 0)
    model = replace(model, vocabulary_=[*model.vocabulary_, *(words[word] for word in np.flatnonzero(is_shared))])
    if isinstance(model, PhraseModel) and model.phrase_topics_ is not None:
        known, skipped, listed = set(model.vocabulary_), frozenset(model.stop_words_), set(model.phrase_list_)
        new = [one for one in phrases if one not in listed and known.issuperset(words_of(one, skipped))]
        scores = np.append(model.link_scores_, [phrases[one] for one in new])
        model = replace(model, phrase_list_=[*model.phrase_list_, *new], link_scores_=scores)
    return model, text.with_words(model.tokenizer_, model.vocabulary_)


def _mine(model: PhraseModel, corpus: Corpus) -> tuple[PhraseModel, dict[str, float]]:
    """The model with the forms of these documents' new words; and their phrases, with their link scores."""
    unused = {name: None for name in ("encoder", "seed_words") if hasattr(model.settings, name)}
    settings = replace(model.settings, language=model.language_, stop_words=model.stop_words_, extra_stop_words=None)
    data = mine_once(replace(settings, **unused), corpus)  # type: ignore[arg-type]
    old, new, known = model.usage_, data.tokenizer.usage, {*model.usage_.forms, *model.vocabulary_}
    terms = dict(zip(new.forms, old.terms_of(list(new.forms), model.language_), strict=True))
    is_new = {form: term == form and form not in known for form, term in terms.items()}
    forms = {form: term for form, term in new.forms.items() if is_new[form] and is_new.get(term, term not in known)}
    known.update(model.phrase_list_)
    written = {term: spelling for term, spelling in new.written.items() if term not in known}
    usage = replace(old, forms=old.forms and old.forms | forms, written=written | old.written)
    spelled = (" ".join(usage.terms_of(phrase.split(" "), model.language_)) for phrase in data.phrase_list)
    return replace(model, usage_=usage), dict(zip(spelled, data.link_scores.tolist(), strict=True))
