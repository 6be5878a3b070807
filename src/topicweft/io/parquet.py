"""Read a Parquet file."""

from collections.abc import Iterator
from typing import Any

from topicweft.corpus import Corpus
from topicweft.errors import InputError
from topicweft.io import limits
from topicweft.io.records import SAMPLE_SIZE, read_records
from topicweft.io.unpacking import Input
from topicweft.settings.reading import ReadOptions

_PANDAS_INDEX = "__index_level_0__"


def read_parquet(source: Input, options: ReadOptions) -> Corpus:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        metadata = pq.read_metadata(source.file)
        limits.check_limit(metadata.num_rows, limits.MAX_DOCUMENTS, "documents")
        limits.check_limit(metadata.num_columns, limits.MAX_COLUMNS, "columns")
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                source.allowance.spend(max(chunk.total_uncompressed_size, 4 * chunk.num_values))
        # A repeated string is stored once. Read as dictionaries, the strings can be measured before they are copied.
        paths = [metadata.schema.column(place).path for place in range(metadata.num_columns)]
        file = pq.ParquetFile(source.file, metadata=metadata, read_dictionary=paths)
        for batch in file.iter_batches(use_threads=False):
            source.allowance.spend(sum(map(_string_bytes, batch.columns)))
        records = _records(pq.ParquetFile(source.file, metadata=metadata))
        return read_records(((row.pop(_PANDAS_INDEX, number), row) for number, row in enumerate(records)), options)
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise InputError(f"it is not a sound Parquet file ({error})") from error


def _records(file: Any) -> Iterator[dict[str, Any]]:
    for batch in file.iter_batches(batch_size=SAMPLE_SIZE, use_threads=False):
        yield from batch.to_pylist()


def _string_bytes(array: Any) -> int:
    import pyarrow as pa
    import pyarrow.compute as pc

    if isinstance(array, pa.DictionaryArray) and array.type.value_type in (pa.string(), pa.binary(), pa.large_string()):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_string_bytes, array.flatten()))
    return _string_bytes(array.values) if pa.types.is_nested(array.type) and hasattr(array, "values") else 0
