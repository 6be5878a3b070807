"""Work that holds the GIL, shared with child processes.

`multiprocessing` would either run the caller's script again in each child, or fork a process that has threads.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from topicweft.errors import TopicweftError

_CHILD = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]


def share_out(
    function: Callable[[Any], None], items: Sequence[Any], n_processes: int, advance: Callable[[float], None]
) -> None:
    """Call `function` on every item, in no fixed order. This process is one of those that work."""
    waiting = deque(items)

    def taken() -> Iterator[Any]:
        with suppress(IndexError):
            while True:
                yield waiting.popleft()

    def feed(child: subprocess.Popen) -> None:
        try:
            _ask(child, function)
            for item in taken():
                _ask(child, item)
                advance(1)
        except BaseException:
            waiting.clear()
            raise

    children: list[subprocess.Popen] = []
    with ThreadPoolExecutor(n_processes) as pool:
        try:
            children.extend(_start() for _ in range(min(n_processes, len(items)) - 1))
            feeders = [pool.submit(feed, child) for child in children]
            for item in taken():
                function(item)
                advance(1)
            for feeder in feeders:
                feeder.result()
        finally:
            for child in children:
                child.kill()
            pool.shutdown()
            for child in children:
                with suppress(OSError), child:  # closes its pipes, and waits
                    pass


def serve() -> None:
    """A child's life: take a function, then items, and answer each with None or an error. It ends with its parent."""
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # so that a stray print cannot corrupt an answer
    with suppress(EOFError, BrokenPipeError):
        function = pickle.load(sys.stdin.buffer)
        answer = None
        while True:
            answers.write(pickle.dumps(answer))
            item = pickle.load(sys.stdin.buffer)
            try:
                function(item)
            except (TopicweftError, MemoryError) as error:
                answer = error


def _start() -> subprocess.Popen:
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    # In a session of its own, a child is spared the Ctrl-C that its parent handles.
    return subprocess.Popen(
        _CHILD, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, start_new_session=True
    )


def _ask(child: subprocess.Popen, message: Any) -> None:
    assert child.stdin and child.stdout
    try:
        child.stdin.write(pickle.dumps(message))
        child.stdin.flush()
        error = pickle.load(child.stdout)
    except (OSError, EOFError):
        raise TopicweftError(
            f"a process that encodes shards ended with code {child.wait()}, perhaps for lack of memory; "
            "run the fit again to resume it, with fewer threads if need be"
        ) from None
    if error is not None:
        raise error
