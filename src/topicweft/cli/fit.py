"""`topicweft fit structure` and `topicweft fit phrases`."""

import json
import logging
import os
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

from topicweft.cli.options import Input, InputFlags, option_groups
from topicweft.cli.output import check_output, output_path
from topicweft.corpus import Corpus
from topicweft.errors import SettingsError, suggest
from topicweft.models.methods import MAX_TOPICS, METHODS, methods_of
from topicweft.runtime.processes import processes_for, using_processes, while_children_work

log = logging.getLogger(__name__)
app = Typer(no_args_is_help=True, help="Fit a model to text, and save it.", rich_markup_mode=None)

_STRUCTURE, _PHRASES = methods_of("structure"), methods_of("phrases")
_SHORT_TEXT = 30  # content words in an average document

SeedWords = Annotated[Path | None, Option(metavar="FILE", help="A topic a line: `price: rent, deposit`, or a name.")]


@dataclass
class Fitting:
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")]
    topics: Annotated[
        str | None,
        Option(
            "--topics",
            "-k",
            metavar="N|auto",
            help="How many topics; phrasectm-plus chooses if this is left out. `auto`, or a list such as 5,10,20, "
            "compares. No more than there are documents, "
            f"and at most {MAX_TOPICS['structure']:,} for structure or {MAX_TOPICS['phrases']:,} for phrases.",
        ),
    ] = None
    seed: Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same model.")] = 0
    threads: Annotated[int | None, Option(min=1, metavar="N", help="Every core by default.")] = None
    stop_words: Annotated[str | None, Option(metavar="LANGUAGE|FILE|none", help="Words to leave out.")] = None
    extra_stop_words: Annotated[
        Path | None, Option(metavar="FILE", help="Words or phrases to leave out besides the language's, one a line.")
    ] = None
    stability: Annotated[
        int, Option(min=0, metavar="N", help="Fit N more seeds, and score how well each topic recurs beyond chance.")
    ] = 0
    work_dir: Annotated[
        Path | None, Option(metavar="DIR", help="Fit from shards in this folder. The same command again resumes.")
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="With --work-dir, run on this Dask scheduler's workers.")
    ] = None
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any other setting of the model.")
    ] = None


@app.command()
@option_groups(fitting=Fitting, reading=InputFlags)
def structure(
    source: Input,
    *,
    fitting: Fitting,
    method: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(_STRUCTURE)}.")] = _STRUCTURE[0],
    seed_words: SeedWords = None,
    sentence_labels: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Learn from labelled sentences: a table with id, sentence and label. Repeatable."),
    ] = None,
    encoder: Annotated[
        str | None, Option(metavar="minilm|FOLDER", help="Use sentence vectors too; needs topicweft[embeddings].")
    ] = None,
    no_labels: Annotated[bool, Option("--no-labels", help="Ignore the documents' labels.")] = False,
    reading: InputFlags,
) -> None:
    """Learn the parts of the documents, and their order."""
    from topicweft.io.word_lists import read_seed_words

    if (sentence_labels or encoder) and method != "strtm-plus":
        raise SettingsError(f"--sentence-labels and --encoder are for strtm-plus, not {method}")
    if reading.vectors:
        raise SettingsError("--vectors is for `fit phrases`; for sentence vectors, give --encoder")
    if sentence_labels and (_compares(fitting) or fitting.stability):
        raise SettingsError("sentence labels decide the topics, so give one -k or none, and no --stability")
    check_output(
        fitting.output, source, seed_words, *(sentence_labels or ()), fitting.stop_words, fitting.extra_stop_words
    )
    own: dict[str, Any] = {"seed_words": read_seed_words(seed_words)} if seed_words else {}
    own |= {"encoder": encoder} if encoder else {}
    given = {"sentence_labels": _unless_own(sentence_labels, source)} if sentence_labels else {}
    model = _fit_and_save(method, _STRUCTURE, own, source, reading, fitting, with_labels=not no_labels, **given)
    if estimate := getattr(model, "cross_validation_", None):
        log.info(
            "cross-validated accuracy: %.2f (95%% interval %.2f to %.2f), on %s labelled sentences in %s documents",
            *(estimate[name] for name in ("accuracy", "low", "high")),
            *(f"{estimate[name]:,}" for name in ("sentences", "documents")),
        )
        if unknown := estimate["unknown"]:
            log.warning(
                "that leaves out %s sentences of those documents whose label is unknown, though `annotate` labels them "
                "too; if no label fits them, the accuracy is nearer %.2f, so give them blank rows or `other`",
                f"{unknown:,}",
                estimate["accuracy"] * estimate["sentences"] / (estimate["sentences"] + unknown),
            )


@app.command()
@option_groups(fitting=Fitting, reading=InputFlags)
def phrases(
    source: Input,
    *,
    fitting: Fitting,
    method: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(_PHRASES)}.")] = _PHRASES[0],
    miner: Annotated[
        str | None,
        Option(metavar="autophrase|builtin", help="By default builtin; for the other methods, AutoPhrase if it runs."),
    ] = None,
    phrase_file: Annotated[
        Path | None, Option("--phrases", metavar="FILE", help="Your own phrases, one a line.")
    ] = None,
    seed_words: SeedWords = None,
    encoder: Annotated[
        str | None, Option(metavar="minilm|FOLDER", help="Judge documents by vectors too; needs topicweft[embeddings].")
    ] = None,
    reading: InputFlags,
) -> None:
    """Learn what the documents are about, in phrases, and which subjects go together."""
    from topicweft.io.word_lists import read_entries, read_seed_words

    if miner and phrase_file:
        raise SettingsError("give either --miner or --phrases, not both")
    for flag, value in ("--seed-words", seed_words), ("--encoder", encoder), ("--vectors", reading.vectors):
        if value and method != "phrasectm-plus":
            raise SettingsError(f"{flag} is for phrasectm-plus, not {method}")
    if encoder and reading.vectors:
        raise SettingsError("give either --encoder or --vectors, not both")
    check_output(
        fitting.output, source, phrase_file, seed_words, reading.vectors, fitting.stop_words, fitting.extra_stop_words
    )
    own: dict[str, Any] = {"phrases": read_entries(phrase_file)} if phrase_file else {}
    own |= {"miner": miner} if miner else {}
    own |= {"encoder": encoder} if encoder else {}
    own |= {"seed_words": read_seed_words(seed_words)} if seed_words else {}
    model = _fit_and_save(method, _PHRASES, own, source, reading, fitting, with_labels=False)
    is_short = model.mean_lengths_["words"] < _SHORT_TEXT and model.language_ == "en"
    if is_short and getattr(model, "judge", None) and model.vector_size_ is None:
        log.info("these texts are short: --encoder minilm would also group those that say one thing in other words")


def _unless_own(files: list[Path], source: str) -> list[Path] | bool:
    """True if the one file of labels is the input itself, which then is read once, and with its reading options."""
    return True if len(files) == 1 and files[0].resolve() == Path(source).resolve() else files


def _make_settings(method: str, family: list[str], own: dict[str, Any], fitting: Fitting) -> Any:
    from topicweft.models.recipes import make_settings

    if method not in family:
        raise SettingsError(f"--method {method} is not one of this command's; {suggest(method, family)}")
    settings = {**own, "random_state": fitting.seed, "n_threads": fitting.threads}
    settings |= {
        "work_dir": fitting.work_dir,
        "scheduler": fitting.scheduler,
        "extra_stop_words": fitting.extra_stop_words,
    }
    if fitting.stop_words:
        settings["stop_words"] = fitting.stop_words
    if fitting.topics and fitting.topics != "auto":
        settings["n_topics"] = max(_topic_numbers(fitting.topics))  # so that the limits are checked for all of a list
    return make_settings(method, **{**settings, **dict(map(_parse_setting, fitting.settings or []))})


def _topic_numbers(text: str) -> list[int]:
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() and int(part) > 0 for part in parts):
        raise SettingsError(f"-k takes a number of topics over 0, a list such as 5,10,20, or auto, not {text!r}")
    return [int(part) for part in parts]


def _parse_setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise SettingsError(f"--set takes a setting as NAME=VALUE, such as max_iter=500, not {text!r}")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def _fit_and_save(
    method: str,
    family: list[str],
    own: dict[str, Any],
    source: str,
    reading: InputFlags,
    fitting: Fitting,
    with_labels: bool,
    **sentence_labels: Any,
) -> Any:
    with using_processes(fitting.threads):
        if os.path.isfile(source):  # noqa: PTH113 (Path raises on odd names)
            processes_for(Path(source).stat().st_size, "topicweft.io", "topicweft.text.tokens")  # while we read
        # Importing a model while the children split sentences saves a fifth of a fit to a few thousand reviews.
        chosen = cache(partial(_make_settings, method, family, own, fitting))
        while_children_work(chosen)
        if fitting.work_dir is None and (not fitting.settings or chosen().work_dir is None):
            corpus, settings = reading.read(source), chosen()
            _check_enough_documents(settings.n_topics, len(corpus))
            if not with_labels and corpus.labels:
                corpus = corpus.with_documents(replace(document, labels=()) for document in corpus)
            model = _fit_in_memory(settings, corpus, fitting, sentence_labels)
        elif _compares(fitting) or fitting.stability:
            raise SettingsError("--work-dir makes one fit; try several -k, or --stability, on a sample without it")
        else:
            from topicweft.models.recipes import fit_model

            settings = chosen()
            log.info("fitting %s in %s", METHODS[method].title, settings.work_dir)
            check_count = partial(_check_enough_documents, settings.n_topics)
            model = fit_model(settings, reading.stream(source, with_labels, check_count), **sentence_labels)
    with output_path(fitting.output) as path:
        model.save(path)
    ending = "converged" if model.converged_ else "did not converge"
    log.info("wrote %s: %d topics, %s in %d passes", fitting.output, model.n_topics_, ending, model.n_iter_)
    return model


def _check_enough_documents(n_topics: int | None, n_documents: int) -> None:
    if n_topics and 0 < n_documents < n_topics:
        raise SettingsError(f"-k {n_topics:,} is more than the number of documents, {n_documents:,}; ask for fewer")


def _compares(fitting: Fitting) -> bool:
    return fitting.topics is not None and (fitting.topics == "auto" or "," in fitting.topics)


def _fit_in_memory(settings: Any, corpus: Corpus, fitting: Fitting, sentence_labels: dict[str, Any]) -> Any:
    from topicweft.models.recipes import fit_model

    log.info("fitting %s to %s documents", METHODS[settings.method].title, f"{len(corpus):,}")
    if fitting.topics and _compares(fitting):
        from topicweft.analysis.selection import fit_best_size

        model, evidence = fit_best_size(
            settings, corpus, None if fitting.topics == "auto" else _topic_numbers(fitting.topics)
        )
        log.info("%s", evidence.to_string(index=False, float_format="{:.3f}".format))
    else:
        model = fit_model(settings, corpus, **sentence_labels)
    if fitting.stability:
        from topicweft.analysis.stability import with_stability

        model = with_stability(model, corpus, fitting.stability)
    return model
