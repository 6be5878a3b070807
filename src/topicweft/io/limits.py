"""Limits on input. They lie well above real use, and stop a small file from filling the memory or the disk."""

from topicweft.errors import InputError

MAX_BYTES = 16 * 10**9
MAX_DOCUMENT_CHARACTERS = 50 * 10**6
MAX_DOCUMENTS = 50 * 10**6
MAX_FILES = 2 * 10**6
MAX_COLUMNS = 5_000
MAX_JSON_DEPTH = 100
MAX_PACKING_DEPTH = 4
MAX_EXPANSION = 100
FREE_EXPANSION_BYTES = 100 * 10**6
BYTES_PER_LINE = 32


def check_limit(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise InputError(f"more than the limit of {limit:,} {what}")


class Allowance:
    """The bytes that a file may unpack to. Whatever is packed inside it draws on the same allowance."""

    def __init__(self, packed_bytes: int) -> None:
        check_limit(packed_bytes, MAX_BYTES, "bytes")
        self._limit = min(MAX_BYTES, max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed_bytes))
        self._spent = 0

    def spend(self, amount: int) -> None:
        self._spent += amount
        if self._spent > self._limit:
            raise InputError(
                f"it expands past its limit of {self._limit:,} bytes; "
                "if you trust it, unpack it or save it as plain CSV, and read that"
            )
