"""Documents laid out for `free_chain`, which advances LANES of them side by side.

A wave is as long as its longest document, and short ones queue up to fill its other lanes. All the waves together have
T steps, each with a slot in every lane. Arrays are flat (step, lane).
"""

from typing import NamedTuple

import numpy as np

from topicweft.kernels.compiling import kernel
from topicweft.kernels.simd import LANES, load, load_rest, spread, store
from topicweft.kernels.some_rows import renumber
from topicweft.kernels.vectors import IN_PLACE, prefetch_from, u64
from topicweft.ragged import members, offsets, owners

Rows = tuple[np.ndarray, np.ndarray]  # a table, and the number of its row for each of the N terms

_AHEAD = 48  # terms


class Waves(NamedTuple):
    starts: np.ndarray  # (waves + 1,) into the steps
    documents: np.ndarray  # (T * LANES,), 0 in an idle slot
    follows: np.ndarray  # ((T + 1) * LANES,) 1.0 for a sentence that is not its document's first
    ends: np.ndarray  # (T * LANES,) 1.0 for a sentence that is its document's last
    term_starts: np.ndarray  # (T + 1,) into the terms
    terms: np.ndarray  # (N,) int32, in the order of the slots
    lanes: np.ndarray  # (N,) uint8: with these, one loop takes a step's terms, and no sentence's end is a surprise
    present: np.ndarray  # the distinct terms
    places: np.ndarray  # (N,) of the terms among those
    n_documents: int


def lay_out(terms: np.ndarray, sentence_starts: np.ndarray, document_starts: np.ndarray) -> Waves:
    lengths, owner = np.diff(document_starts), owners(document_starts)
    queue = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    first_slots, starts = _fill_lanes(lengths, queue)
    numbers, n_slots = np.arange(len(owner)) - document_starts[owner], starts[-1] * LANES
    slots = first_slots[owner] + LANES * numbers
    documents, sizes = np.zeros(n_slots, dtype=np.int32), np.zeros(n_slots, dtype=np.int64)
    follows, ends, sentences = np.zeros(n_slots + LANES), np.zeros(n_slots), np.full(n_slots, -1)
    documents[slots], sizes[slots], sentences[slots] = owner, np.diff(sentence_starts), np.arange(len(owner))
    follows[slots], ends[slots] = numbers > 0, numbers == lengths[owner] - 1
    terms = terms[members(sentence_starts, sentences[sentences >= 0])].astype(np.int32)
    present, places = renumber(terms, int(terms.max(initial=0)) + 1)
    lanes = np.tile(np.arange(LANES, dtype=np.uint8), starts[-1]).repeat(sizes)
    term_starts = offsets(sizes)[::LANES].copy()
    return Waves(starts, documents, follows, ends, term_starts, terms, lanes, present, places, len(lengths))


@kernel()
def _fill_lanes(lengths: np.ndarray, queue: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each document's first slot, and the waves' starts. Documents leave both ends of a queue that is longest first."""
    first_slots, starts = np.zeros(len(lengths), np.int64), np.zeros(len(queue) + 1, np.int64)
    front, back, wave = 0, len(queue), 0
    while front < back:
        end = starts[wave + 1] = starts[wave] + lengths[queue[front]]
        for place in range(LANES):
            t = starts[wave]
            while front < back:
                if t + lengths[queue[front]] <= end:
                    document, front = queue[front], front + 1
                elif t + lengths[queue[back - 1]] <= end:
                    document, back = queue[back - 1], back - 1
                else:
                    break
                first_slots[document] = t * LANES + place
                t += lengths[document]
        wave += 1
    return first_slots, starts[: wave + 1]


@kernel(**IN_PLACE)
def sum_terms(waves: Waves, step: int, table: np.ndarray, rows: np.ndarray) -> None:
    """Set each lane's row to the sum of its terms' rows of the table."""
    for place in range(LANES):
        for h in range(0, rows.shape[1], LANES):
            store(rows[place], h, spread(0.0))
    terms = table, waves.terms
    _add_rows((rows, waves.lanes), terms, terms, waves.term_starts[step], waves.term_starts[step + 1], 1)


@kernel(**IN_PLACE)
def count_terms(waves: Waves, step: int, rows: np.ndarray, counts: np.ndarray) -> None:
    """Add each lane's row to its terms' counts. It goes backwards, as steps do."""
    terms = counts, waves.places
    _add_rows(terms, (rows, waves.lanes), terms, waves.term_starts[step + 1] - 1, waves.term_starts[step] - 1, -1)


@kernel(**IN_PLACE)
def _add_rows(target: Rows, source: Rows, far: Rows, first: int, stop: int, way: int) -> None:
    """Add the source's rows to the target's, for range(first, stop, way). `far` is the one that outgrows the cache."""
    width = target[0].shape[1]
    for h in range(0, width, 3 * LANES):
        # A constant number of blocks in each branch leaves no test in the loop.
        if width - h >= 3 * LANES:
            _add_blocks(target, source, far, first, stop, way, h, 3)
        elif width - h == 2 * LANES:
            _add_blocks(target, source, far, first, stop, way, h, 2)
        else:
            _add_blocks(target, source, far, first, stop, way, h, 1)


@kernel(**IN_PLACE)
def _add_blocks(target: Rows, source: Rows, far: Rows, first: int, stop: int, way: int, h: int, n_blocks: int) -> None:
    last = u64(len(far[1]) - 1)
    for i in range(first, stop, way):
        sums, row = target[0][u64(target[1][u64(i)])], source[0][u64(source[1][u64(i)])]
        soon = far[0][u64(far[1][min(u64(i + way * _AHEAD), last)])]  # a place below 0 wraps round
        for block in range(n_blocks):
            at = h + block * LANES
            prefetch_from(soon, at)
            store(sums, at, load(sums, at) + load_rest(row, at))
