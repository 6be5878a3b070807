"""Tasks on a Dask scheduler, whose workers see the fit's folder and run the same topicweft."""

import logging
import os
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from topicweft.engine.folder import Folder
from topicweft.errors import SettingsError, TopicweftError
from topicweft.runtime.sources import source_hash

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 5
_WORKER_SECONDS = 60
TICKET = "ticket"
_NO_TOPICWEFT = "cannot run this topicweft; install the same version everywhere"


class Ticket(NamedTuple):
    """What a worker must agree with."""

    folder: Folder
    token: str  # also written in the folder, where only a worker that shares it can find it
    module: str
    source: str


@dataclass
class Cluster:
    client: Any
    address: str
    ticket: Ticket

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Generator[Any, None, None]:
        """Results in order, with only a few held at a time. Dask runs a lost worker's tasks again."""
        from distributed import KilledWorker

        running: deque[Any] = deque()
        try:
            window = 2 * max(1, sum(self.client.nthreads().values()))
            for item in items:
                running.append(self.client.submit(_work, self.ticket, function, item, pure=False))
                if len(running) > window:
                    yield self._result(running.popleft())
            while running:
                yield self._result(running.popleft())
        except TopicweftError:
            raise
        except (Exception, CancelledError) as error:
            lost = isinstance(error, OSError | CancelledError) or self.client.status != "running"
            cause = "the connection was lost" if lost else f"{type(error).__name__}: {error!s:.300}"
            if isinstance(error, KilledWorker):
                cause = "one task killed several workers, perhaps for lack of memory"
            raise TopicweftError(f"Dask at {self.address} failed ({cause}); run the fit again to resume it") from error
        finally:
            for future in running:
                future.release()

    def _result(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=_WORKER_SECONDS)
            except TimeoutError:
                if future.status == "error":
                    raise
                if not self.client.nthreads():
                    log.warning("Dask at %s has no workers left; waiting for one", self.address)


@contextmanager
def connect(address: str, folder: Folder, module: str) -> Iterator[Cluster]:
    """`module` is the model's, such as "models.phrase.ctm"."""
    try:
        from distributed import Client
    except ImportError:
        raise SettingsError("a scheduler needs Dask: pip install 'topicweft[dask]'") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # a bad address raises whatever its parser or its transport does
        raise TopicweftError(f"cannot reach a Dask scheduler at {address}: {error!s:.300}") from error
    try:
        ticket = Ticket(folder, uuid.uuid4().hex, module, source_hash(module))
        folder.write(TICKET, ticket.token)
        try:
            _check_workers(client, address, ticket)
        except OSError as error:
            raise TopicweftError(f"lost the Dask scheduler at {address}: {error!s:.300}") from error
        yield Cluster(client, address, ticket)
    finally:
        _close(client)


def _close(client: Any) -> None:
    """Quietly: a client that lost its scheduler logs a traceback as it gives up."""
    logger = logging.getLogger("distributed.client")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        client.close()
    finally:
        logger.disabled = was_disabled


def _check_workers(client: Any, address: str, ticket: Ticket) -> None:
    if not client.nthreads():
        log.info("waiting up to %d s for a worker to join %s", _WORKER_SECONDS, address)
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise TopicweftError(f"no worker joined the Dask scheduler at {address} in {_WORKER_SECONDS} s") from None
    answers = client.run(_admit, ticket, on_error="return")
    for worker, error in answers.items():
        if isinstance(error, TopicweftError):
            raise TopicweftError(f"{worker}: {error}")
        if error is not None:
            raise TopicweftError(f"the Dask worker {worker} {_NO_TOPICWEFT} ({error!s:.300})")
    try:
        client.run_on_scheduler(_check_source, ticket)  # it unpacks our tasks too
    except Exception as error:
        raise TopicweftError(f"the Dask scheduler at {address} {_NO_TOPICWEFT} ({error!s:.300})") from error
    log.info("Dask at %s has %d workers", address, len(answers))


def _check_source(ticket: Ticket) -> None:
    if source_hash(ticket.module) != ticket.source:
        raise TopicweftError("Dask runs another version of topicweft; install the same one everywhere")


@lru_cache(maxsize=16)
def _admit(ticket: Ticket) -> None:
    _check_source(ticket)
    if not os.access(ticket.folder.file(TICKET), os.R_OK) or ticket.folder.read(TICKET) != ticket.token:
        raise TopicweftError(
            f"a Dask worker does not see {ticket.folder.path.parent}; "
            "work_dir must be shared, under the same path on every machine, and the workers must run as you"
        )
    threadpool_limits(1)  # for good, since tasks overlap: BLAS's sums depend on its threads


def _work(ticket: Ticket, function: Callable[[Any], Any], item: Any) -> Any:
    _admit(ticket)  # a worker may have joined since the start
    return function(item)
