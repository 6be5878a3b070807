"""A sharded fit from its input to its shards. Each step keeps its result in the folder, and is not done twice."""

import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from topicweft.corpus import Corpus
from topicweft.engine.cluster import TICKET, Cluster, connect
from topicweft.engine.folder import Folder, hold_folder
from topicweft.engine.processes import share_out
from topicweft.engine.spool import Spool, as_corpus, digest_of, read_shard, spool_text
from topicweft.engine.stage import Names, Shards
from topicweft.engine.threads import available_cores
from topicweft.errors import InputError, SettingsError
from topicweft.files import StrPath
from topicweft.io.streaming import Streamed
from topicweft.progress import progress
from topicweft.settings.reading import ReadOptions
from topicweft.sources import source_hash

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Encoder = Callable[[Corpus, int], tuple[Any, Any]]  # a shard's documents and number -> its chunk, and notes on it

_CORPUS = Names("corpus")
_BYTES_PER_PROCESS = 2_000_000  # with less text, a process costs more to start than it saves


@contextmanager
def timed(stage: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    log.info("%s took %.1f s", stage, time.perf_counter() - began)


@dataclass
class Job:
    folder: Folder
    cluster: Cluster | None
    source: Streamed
    identity: dict[str, Any]  # all that decides the result, besides the text
    n_threads: int | None

    def prepare(self, from_sample: Callable[[Corpus], Result]) -> Result:
        """Read the input, and return what `from_sample` makes of a sample of it. This comes first."""
        self.spool: Spool
        if self.folder.has("prepared"):
            self.spool, prepared = self._resume()
            return prepared
        self.folder.remove(set(self.folder.names()) - {TICKET})  # a fit that got no further left nothing of worth
        with timed("reading"):
            sizes = self.identity["sample_words"], self.identity["random_state"]
            self.spool, lines = spool_text(self.source.drafts(), self.folder.file("text"), *sizes)
        if not lines:
            raise InputError("there is no text to fit: the input holds no documents")
        counts = self.spool.n_documents, len(self.spool.bounds), self.spool.n_sampled
        log.info("%s documents in %s shards; the sample has %s", *(f"{count:,}" for count in counts))
        with timed("preparing the sample"):
            sample = as_corpus(lines, self.source.options)
            del lines
            prepared = from_sample(sample)
        self.folder.flush(["text"])
        self.folder.keep("identity", (self.identity, self.spool))
        self.folder.keep("prepared", prepared)
        return prepared

    def remember(self, stage: str, compute: Callable[[], Result]) -> Result:
        name = stage.replace(" ", "-")
        if self.folder.has(name):
            return self.folder.read(name)
        with timed(stage):
            result = compute()
            self.folder.keep(name, result)
        return result

    def encode(self, encoder: Encoder) -> Shards:
        """The whole corpus as chunks."""
        shards = list(enumerate(self.spool.bounds))
        waiting = [shard for shard in shards if not self.folder.has(_CORPUS.notes(shard[0]))]
        if waiting:
            encode = partial(_encode, self.folder, self.source.options, encoder)
            with timed("encoding"), progress("encoding shards", len(waiting)) as advance:
                if self.cluster:
                    for _ in self.cluster.map(encode, waiting):
                        advance(1)
                else:
                    worthwhile = 1 + sum(end - first for _, (first, end) in waiting) // _BYTES_PER_PROCESS
                    share_out(encode, waiting, min(self.n_threads or available_cores(), worthwhile), advance)
        self.folder.remove(["text"])
        return Shards(self.folder, _CORPUS, len(shards), self.cluster)

    def place(self, stage: str, chunks: Sequence[Any]) -> Shards:
        """Chunks that were made in memory, so that their stage too has workers and checkpoints."""
        names = Names(stage)
        for number, chunk in enumerate(chunks):
            self.folder.write(names.chunk(number), chunk)
        return Shards(self.folder, names, len(chunks), self.cluster)

    def _resume(self) -> tuple[Spool, Any]:
        identity, spool = self.folder.read("identity")
        changed = [name for name in self.identity if identity.get(name) != self.identity[name]]
        if not changed:
            with timed("checking the input"):
                changed = [] if digest_of(self.source.drafts()) == spool.digest else ["input"]
        if changed:
            raise SettingsError(
                f"{self.folder.path.parent} holds a fit that differs in its {', '.join(changed[:3])}; "
                f"choose another work_dir, or delete {self.folder.path}"
            )
        log.info("resuming the fit in %s", self.folder.path.parent)
        return spool, self.folder.read("prepared")


@contextmanager
def open_job(
    corpus: Any, work_dir: StrPath, scheduler: str | None, n_threads: int | None, module: str, settings: dict[str, Any]
) -> Iterator[Job]:
    """`module` is the model's, and `settings` are those that decide the result."""
    source = corpus if isinstance(corpus, Streamed) else Streamed(corpus)
    splitting = source.options.model_dump(include={"language", "sentence_per_line"})
    identity = {**settings, **splitting, "version of topicweft": source_hash(module)}
    if source.path and source.path.is_dir() and _real(work_dir).is_relative_to(_real(source.path)):
        raise SettingsError(f"work_dir {work_dir} lies inside the input; choose a folder outside {source.path}")
    with ExitStack() as stack:
        folder = stack.enter_context(hold_folder(work_dir))
        cluster = stack.enter_context(connect(scheduler, folder, module)) if scheduler else None
        yield Job(folder, cluster, source, identity, n_threads)


def _real(path: StrPath) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (Path's own raises on an unknown user)


def _encode(folder: Folder, options: ReadOptions, encoder: Encoder, shard: tuple[int, tuple[int, int]]) -> None:
    number, bounds = shard
    chunk, notes = encoder(read_shard(folder.file("text"), bounds, options), number)
    folder.write(_CORPUS.chunk(number), chunk)
    folder.flush([_CORPUS.chunk(number)])
    folder.keep(_CORPUS.notes(number), notes)
