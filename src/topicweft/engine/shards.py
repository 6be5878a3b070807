"""A source that keeps its corpus on disk. Each step leaves its result in the fit's folder, and is not done twice."""

import logging
import os
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from topicweft.corpus import Corpus
from topicweft.corpus.vectors import read_vectors
from topicweft.engine.cluster import TICKET, Cluster, connect
from topicweft.engine.folder import Folder, hold_folder
from topicweft.engine.loop import Chunks, CountWords, Encode, Fit, LayOut, P, Result, Source, Statistics, Step
from topicweft.engine.spool import Spool, as_corpus, digest_of, read_shard, spool_text
from topicweft.errors import InputError, SettingsError
from topicweft.io import Streamed
from topicweft.io.records import Draft
from topicweft.runtime.files import StrPath
from topicweft.runtime.processes import dismiss_children, map_in_processes
from topicweft.runtime.progress import progress
from topicweft.runtime.sources import source_hash
from topicweft.runtime.threads import map_in_order
from topicweft.settings.reading import ReadOptions
from topicweft.text.terms import document_counts
from topicweft.text.tokens import tokenize
from topicweft.text.words import Tokenizer, is_plain_word

log = logging.getLogger(__name__)

Mark = Callable[[Iterable[Draft], ReadOptions], Iterable[Draft]]  # leaves only the sentence labels that a fit may see

MOST_WORDS = 150_000  # counted over the whole corpus; a topic holds a number for each, so this bounds the memory

_SHARDS_AT_ONCE = 16
_GATHERED_DOCUMENTS = 20_000
_WORK_PER_CHECKPOINT = 20  # passes run for this many times as long as the last checkpoint took


class Stage(NamedTuple):
    """The names of the files of one run of the fitting loop."""

    name: str

    def chunk(self, number: int) -> str:
        return f"{self.name}-chunk-{number}"

    def summary(self, number: int) -> str:
        return f"{self.name}-summary-{number}"

    def state(self, n_passes: int, number: int) -> str:
        return f"{self.name}-state-{n_passes}-{number}"

    def checkpoint(self) -> str:
        return f"{self.name}-checkpoint"


_CORPUS = Stage("corpus")


@dataclass
class Shards(Chunks):
    """A pass reads the states of the one before and writes new files.

    So a task can safely run twice, and the states that the checkpoint needs stay until the next checkpoint is whole.
    """

    folder: Folder
    stage: Stage
    n_shards: int
    cluster: Cluster | None
    _compact: Callable[[Any], Any] | None = None
    _n_passes: int = 0
    _n_kept: int = 0  # the passes in the checkpoint
    _due: float = 0.0
    _began: float = 0.0

    def summaries(self) -> Iterator[Any]:
        return (self.folder.read(self.stage.summary(number)) for number in range(self.n_shards))

    def states(self) -> Iterator[Any]:
        return map(self.folder.read, self._state_files(self._n_passes))

    def offer_states(self, of_sample: Callable[[Sequence[Any]], Iterable[Any]]) -> None:
        """No shard is the sample's."""

    def allow_compaction(self, compact: Callable[[Any], Any]) -> None:
        self._compact = compact

    def resume(self, fresh: Fit[P]) -> Fit[P]:
        fit = self.folder.read(self.stage.checkpoint()) if self.folder.has(self.stage.checkpoint()) else fresh
        self._n_passes = self._n_kept = len(fit.history)
        self._began = time.perf_counter()
        self.folder.remove(set(self.folder.names(f"{self.stage.name}-state-")) - set(self._state_files(self._n_kept)))
        return fit

    def run_pass(self, step: Step, parameters: Any, take: Callable[[Statistics], None], n_threads: int | None) -> None:
        visit = partial(_visit, self.folder, self.stage, self._n_passes, step, self._compact)
        if self.cluster is None:
            results = map_in_order(partial(visit, lambda: parameters), range(self.n_shards), n_threads)
        else:  # through the folder, since data that is sent to a worker dies with it
            self.folder.write("parameters", parameters)
            fetch = partial(_read_parameters, self.folder, uuid.uuid4().hex)
            results = self.cluster.map(partial(visit, fetch), range(self.n_shards))
        with closing(results):
            for statistics in results:
                take(statistics)

    def end_pass(self, fit: Fit, is_last: bool) -> None:
        self._n_passes += 1
        stale, began = {self._n_passes - 1, self._n_kept}, time.perf_counter()
        if is_last or began >= self._due:
            self.folder.flush(self._state_files(self._n_passes))
            self.folder.keep(self.stage.checkpoint(), fit)
            self._n_kept = self._n_passes
            self._due = began + (1 + _WORK_PER_CHECKPOINT) * (time.perf_counter() - began)
        for n_passes in stale - {self._n_kept}:
            self.folder.remove(self._state_files(n_passes))
        if is_last:
            log.info("fitting %s took %.1f s", self.stage.name, time.perf_counter() - self._began)

    def _state_files(self, n_passes: int) -> list[str]:
        return [self.stage.state(n_passes, number) for number in range(self.n_shards)]


@dataclass
class ShardedSource(Source):
    corpus: Streamed
    mark: Mark
    n_threads: int | None
    folder: Folder
    cluster: Cluster | None
    identity: dict[str, Any]  # all that decides the result, besides the text

    def prepare(self, from_sample: Callable[[Any, CountWords | None], Result]) -> Result:
        self._spool: Spool
        prepared = self._resume() if self.folder.has("prepared") else self._read(from_sample)
        self.gathered_share = min(1.0, _GATHERED_DOCUMENTS / self._spool.n_documents)
        return prepared

    def remember(self, stage: str, compute: Callable[[], Result]) -> Result:
        name = stage.replace(" ", "-")
        if self.folder.has(name):
            return self.folder.read(name)
        with _timed(stage):
            result = compute()
            self.folder.keep(name, result)
        return result

    def chunks(self, sample: Any, encode: Encode, lay_out: LayOut) -> Chunks:
        shards = list(enumerate(self._spool.bounds))
        waiting = [shard for shard in shards if not self.folder.has(_CORPUS.summary(shard[0]))]
        if waiting:
            write = partial(_write_chunk, self.folder, self.corpus.options, encode, lay_out)
            with _timed("encoding"), progress("encoding shards", len(waiting)) as advance:
                if self.cluster:
                    for _ in self.cluster.map(write, waiting):
                        advance(1)
                else:
                    # Here a child must also import the model, so it takes twice the text to be worth starting.
                    map_in_processes(write, waiting, sum(end - first for _, (first, end) in waiting) // 2, advance)
                    dismiss_children()
        self.folder.remove(["text"])
        return Shards(self.folder, _CORPUS, len(shards), self.cluster)

    def place(self, stage: str, chunks: Sequence[Any]) -> Chunks:
        for number, chunk in enumerate(chunks):
            self.folder.write(Stage(stage).chunk(number), chunk)
        return Shards(self.folder, Stage(stage), len(chunks), self.cluster)

    def _drafts(self) -> Iterable[Draft]:
        return self.mark(self.corpus.drafts(), self.corpus.options)

    def _vectors(self) -> Any:
        given = self.corpus.source.vectors if isinstance(self.corpus.source, Corpus) else self.corpus.vectors
        return None if given is None else read_vectors(given)

    def _read(self, from_sample: Callable[[Any, CountWords | None], Result]) -> Result:
        self.folder.remove(set(self.folder.names()) - {TICKET})  # a fit that got no further left nothing of worth
        with _timed("reading"):
            size, seed = self.identity["sample_words"], self.identity["random_state"]
            self._spool, lines = spool_text(self._drafts(), self._vectors(), self.folder.file("text"), size, seed)
        if not lines:
            raise InputError("there is no text to fit: the input holds no documents")
        counts = self._spool.n_documents, len(self._spool.bounds), len(lines)
        log.info("%s documents in %s shards; the sample has %s", *(f"{count:,}" for count in counts))
        with _timed("preparing the sample"):
            sample = as_corpus(lines, self.corpus.options)
            del lines
            prepared = from_sample(sample, None if len(sample) == self._spool.n_documents else self._count_words)
        self.folder.flush(["text"])
        self.folder.keep("identity", (self.identity, self._spool))
        self.folder.keep("prepared", prepared)
        return prepared

    def _count_words(self, tokenizer: Tokenizer, min_documents: int) -> dict[str, int]:
        """The most widespread first. Shards are taken a few at a time, so that only one tally is ever whole."""
        count, totals = partial(_count_shard, self.folder, tokenizer), Counter[str]()
        with _timed("counting words"), progress("counting words", len(self._spool.bounds)) as advance:
            for first in range(0, len(self._spool.bounds), _SHARDS_AT_ONCE):
                some = self._spool.bounds[first : first + _SHARDS_AT_ONCE]
                size = sum(end - start for start, end in some)
                for counts in self.cluster.map(count, some) if self.cluster else map_in_processes(count, some, size):
                    totals.update(counts)
                    advance(1)
        common = sorted((-spread, word) for word, spread in totals.items() if spread >= min_documents)
        if len(common) > MOST_WORDS:
            log.info("keeping the %s most widespread of %s words", f"{MOST_WORDS:,}", f"{len(common):,}")
        return {word: -spread for spread, word in common[:MOST_WORDS]}

    def _resume(self) -> Any:
        identity, self._spool = self.folder.read("identity")
        changed = [name for name in self.identity if identity.get(name) != self.identity[name]]
        if not changed:
            with _timed("checking the input"):
                changed = [] if digest_of(self._drafts(), self._vectors()) == self._spool.digest else ["input"]
        if changed:
            raise SettingsError(
                f"{self.folder.path.parent} holds a fit that differs in its {', '.join(changed[:3])}; "
                f"choose another work_dir, or delete {self.folder.path}"
            )
        log.info("resuming the fit in %s", self.folder.path.parent)
        return self.folder.read("prepared")


@contextmanager
def open_shards(
    corpus: Any,
    mark: Mark,
    work_dir: StrPath,
    scheduler: str | None,
    n_threads: int | None,
    module: str,
    settings: dict[str, Any],
) -> Iterator[Source]:
    """`module` is the model's, and `settings` are those that decide the result."""
    options = ReadOptions(language=corpus.language) if isinstance(corpus, Corpus) else ReadOptions()
    streamed = corpus if isinstance(corpus, Streamed) else Streamed(corpus, options)
    if streamed.path and streamed.path.is_dir() and _real(work_dir).is_relative_to(_real(streamed.path)):
        raise SettingsError(f"work_dir {work_dir} lies inside the input; choose a folder outside {streamed.path}")
    streamed = streamed.in_own_language()
    splitting = streamed.options.model_dump(include={"language", "sentence_per_line"})
    identity = {**settings, **splitting, "version of topicweft": source_hash(module)}
    with ExitStack() as stack:
        folder = stack.enter_context(hold_folder(work_dir))
        cluster = stack.enter_context(connect(scheduler, folder, module)) if scheduler else None
        yield ShardedSource(streamed, mark, n_threads, folder, cluster, identity)


@contextmanager
def _timed(stage: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    log.info("%s took %.1f s", stage, time.perf_counter() - began)


def _real(path: StrPath) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (Path's own raises on an unknown user)


def _count_shard(folder: Folder, tokenizer: Tokenizer, bounds: tuple[int, int]) -> dict[str, int]:
    by_line = ReadOptions(sentence_per_line=True)  # finding the sentences would take longer than counting
    tokens = tokenize(read_shard(folder.file("text"), bounds, by_line), tokenizer)
    spread = zip(tokens.types, document_counts(tokens).tolist(), strict=True)
    return {word: count for word, count in spread if is_plain_word(word)}


def _write_chunk(
    folder: Folder, options: ReadOptions, encode: Encode, lay_out: LayOut, shard: tuple[int, tuple[int, int]]
) -> None:
    number, bounds = shard
    chunk, summary = lay_out(encode(read_shard(folder.file("text"), bounds, options)), number)
    folder.write(_CORPUS.chunk(number), chunk)
    folder.flush([_CORPUS.chunk(number)])
    folder.keep(_CORPUS.summary(number), summary)


def _visit(
    folder: Folder,
    stage: Stage,
    n_passes: int,
    step: Step,
    compact: Callable[[Any], Any] | None,
    parameters: Callable[[], Any],
    number: int,
) -> Statistics:
    state = folder.read(stage.state(n_passes, number)) if n_passes else None
    statistics, state = step(parameters(), folder.read(stage.chunk(number)), state, number)
    folder.write(stage.state(n_passes + 1, number), compact(state) if compact else state)
    return statistics


@lru_cache(maxsize=1)
def _read_parameters(folder: Folder, pass_token: str) -> Any:
    """A worker reads them once in a pass."""
    return folder.read("parameters")
