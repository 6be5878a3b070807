"""One run of the fitting loop over shards: its passes, the shards' states, and its checkpoint.

A pass reads the states of the one before and writes new files. So a task can safely run twice, and the states that the
checkpoint needs stay until the next checkpoint is whole.
"""

import time
import uuid
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

from topicweft.engine.cluster import Cluster
from topicweft.engine.folder import Folder
from topicweft.engine.threads import map_in_order

Step = Callable[[Any, Any, Any, int], tuple[Any, Any]]  # parameters, chunk, state, number -> statistics, state

_WORK_PER_CHECKPOINT = 20  # passes run for this many times as long as the last checkpoint took


class Names(NamedTuple):
    stage: str

    def chunk(self, number: int) -> str:
        return f"{self.stage}-chunk-{number}"

    def notes(self, number: int) -> str:
        return f"{self.stage}-notes-{number}"

    def state(self, n_passes: int, number: int) -> str:
        return f"{self.stage}-state-{n_passes}-{number}"


@dataclass
class Shards:
    folder: Folder
    names: Names
    n_shards: int
    cluster: Cluster | None
    n_passes: int = 0
    _kept: int = 0  # the passes in the checkpoint
    _due: float = 0.0

    def notes(self) -> Iterator[Any]:
        """What the encoder recorded about each shard."""
        return (self.folder.read(self.names.notes(number)) for number in range(self.n_shards))

    def states(self) -> Iterator[Any]:
        return map(self.folder.read, self._states(self.n_passes))

    def resume(self) -> Any:
        """What the last checkpoint holds, or None."""
        progress = None
        if self.folder.has(self._checkpoint):
            self.n_passes, progress = self.folder.read(self._checkpoint)
            self._kept = self.n_passes
        self.folder.remove(set(self.folder.names(f"{self.names.stage}-state-")) - set(self._states(self._kept)))
        return progress

    def run_pass(self, step: Step, parameters: Any, n_threads: int | None) -> Generator[Any, None, None]:
        """Each shard's statistics, in order."""
        visit = partial(_visit, self.folder, self.names, self.n_passes, step)
        if self.cluster is None:
            yield from map_in_order(partial(visit, lambda: parameters), range(self.n_shards), n_threads)
        else:  # through the folder, since data that is sent to a worker dies with it
            self.folder.write("parameters", parameters)
            fetch = partial(_parameters, self.folder, uuid.uuid4().hex)
            yield from self.cluster.map(partial(visit, fetch), range(self.n_shards))

    def end_pass(self, progress: Any, is_last: bool) -> None:
        self.n_passes += 1
        stale = {self.n_passes - 1, self._kept}
        if is_last or (began := time.monotonic()) >= self._due:
            self.folder.flush(self._states(self.n_passes))
            self.folder.keep(self._checkpoint, (self.n_passes, progress))
            self._kept = self.n_passes
            if not is_last:
                self._due = time.monotonic() + _WORK_PER_CHECKPOINT * (time.monotonic() - began)
        for n_passes in stale - {self._kept}:
            self.folder.remove(self._states(n_passes))

    @property
    def _checkpoint(self) -> str:
        return f"{self.names.stage}-checkpoint"

    def _states(self, n_passes: int) -> list[str]:
        return [self.names.state(n_passes, number) for number in range(self.n_shards)]


def _visit(folder: Folder, names: Names, n_passes: int, step: Step, parameters: Callable[[], Any], number: int) -> Any:
    state = folder.read(names.state(n_passes, number)) if n_passes else None
    statistics, state = step(parameters(), folder.read(names.chunk(number)), state, number)
    folder.write(names.state(n_passes + 1, number), state)
    return statistics


@lru_cache(maxsize=1)
def _parameters(folder: Folder, pass_token: str) -> Any:
    """A worker reads them once in a pass."""
    return folder.read("parameters")
