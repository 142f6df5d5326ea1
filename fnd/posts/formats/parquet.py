"""Records from a Parquet file."""

from collections.abc import Iterator
from itertools import count
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from fnd.errors import InputError
from fnd.posts.formats.columns import Columns
from fnd.posts.formats.header import header_place, no_header
from fnd.posts.formats.table import BadCell, Row, check_swelling, json_value, table_records
from fnd.posts.layout import Layout, Record, Schema
from fnd.posts.post import LONGEST_RECORD

_MOST_ROWS_A_BATCH = 512
_BAD_VALUE = (ValueError, OverflowError, pa.ArrowException)


def parquet_records(source: BinaryIO, schema: Schema, layout: Layout) -> Iterator[Record]:
    try:
        file = pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
        counters = _range_indexes(file.schema_arrow)
        headings = list(layout.header) or [*counters, *file.schema_arrow.names]
        if header_place([headings], schema, layout) is None:
            raise no_header(schema)
        yield from table_records(_rows(file, list(counters.values())), Columns(headings, schema, layout))
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"a damaged Parquet file: {str(error)[:200]!r}") from None


def _range_indexes(schema: Any) -> dict[str, Iterator[int]]:
    """pandas keeps an index of evenly spaced numbers, which may well be `id`, in a note and not a column."""
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    return {
        str(each["name"]): count(each["start"], each["step"])
        for each in indexes
        if isinstance(each, dict) and each["name"] and each["name"] not in schema.names
    }


def _rows(file: Any, counters: list[Iterator[int]]) -> Iterator[Row]:
    for group in range(file.num_row_groups):
        size = _batch_size(file.metadata.row_group(group))
        for batch in file.iter_batches(size, row_groups=[group], use_threads=False):
            for values in zip(*map(_values, batch.columns), strict=True):
                indexes = [next(counter) for counter in counters]
                if any(value not in (None, "") for value in values):
                    yield None, [*indexes, *values]


def _batch_size(group: Any) -> int:
    """Each row of a batch may repeat the longest value in a column's dictionary."""
    longest = 1
    for column in map(group.column, range(group.num_columns)):
        packed, unpacked = max(column.total_compressed_size, 1), column.total_uncompressed_size
        check_swelling(packed, max(unpacked, column.num_values - group.num_rows))
        if column.has_dictionary_page:
            dictionary = column.data_page_offset - column.dictionary_page_offset
            longest = max(longest, dictionary * unpacked // packed)
        longest = max(longest, unpacked // max(group.num_rows, 1))
    return max(1, min(_MOST_ROWS_A_BATCH, LONGEST_RECORD // longest))


def _values(column: Any) -> list[Any]:
    if pa.types.is_timestamp(column.type):
        # Python's times have no nanoseconds. Without its zone a time is in UTC.
        column = column.cast(pa.timestamp("us"), safe=False) if column.type.unit == "ns" else column
    try:
        return [json_value(value) for value in column.to_pylist(maps_as_pydicts="strict")]
    except (*_BAD_VALUE, KeyError):
        if len(column) == 1:
            return [BadCell(f"is not a valid {column.type}")]
        return [_values(column.slice(place, 1))[0] for place in range(len(column))]
