"""Documents laid out for `free_chain`, which advances LANES of them side by side.

A wave is as long as its longest document, and short ones queue up to fill its other lanes. All the waves together have
T steps, each with a slot in every lane. Arrays are flat (step, lane).
"""

from typing import NamedTuple

import numpy as np

from topicweft.kernels.compiling import kernel
from topicweft.kernels.simd import LANES, load, load_rest, store
from topicweft.kernels.some_rows import renumber
from topicweft.kernels.vectors import IN_PLACE, prefetch_from, u64
from topicweft.ragged import members, offsets, owners

_AHEAD = 16  # terms


class Waves(NamedTuple):
    starts: np.ndarray  # (waves + 1,) into the steps
    documents: np.ndarray  # (T * LANES,), 0 in an idle slot
    follows: np.ndarray  # ((T + 1) * LANES,) 1.0 for a sentence that is not its document's first
    ends: np.ndarray  # (T * LANES,) 1.0 for a sentence that is its document's last
    term_starts: np.ndarray  # (T * LANES + 1,) into the terms
    terms: np.ndarray  # (N,) int32, in the order of the slots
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
    return Waves(starts, documents, follows, ends, offsets(sizes), terms, present, places, len(lengths))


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
def count_terms(waves: Waves, slot: int, rows: np.ndarray, counts: np.ndarray) -> None:
    """Add each lane's row to its terms' counts, in the step that starts at `slot`. It goes backwards, as steps do."""
    places, width = waves.places, rows.shape[1]
    for h in range(0, width, 3 * LANES):
        for place in range(LANES - 1, -1, -1):
            source = rows[place]
            left, middle, right = load(source, h), load_rest(source, h + LANES), load_rest(source, h + 2 * LANES)
            for i in range(waves.term_starts[slot + place + 1] - 1, waves.term_starts[slot + place] - 1, -1):
                row, soon = counts[u64(places[u64(i)])], counts[u64(places[u64(max(i - _AHEAD, 0))])]
                for k, values in enumerate((left, middle, right)):
                    if h + k * LANES < width:
                        prefetch_from(soon, h + k * LANES)
                        store(row, h + k * LANES, load(row, h + k * LANES) + values)
