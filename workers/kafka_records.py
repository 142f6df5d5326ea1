"""What a Kafka record says about posts."""

from collections.abc import Sequence
from typing import Any

from fnd.posts.mappings.mapping import Mapping
from fnd.posts.mappings.messages import read_message
from fnd.store.intake.history import Arrival


def arrivals_from(records: Sequence[Any], stream: str, mapping: Mapping | None) -> list[Arrival]:
    """At least one for each record."""
    timed = bool(mapping and mapping.timed)
    return [
        Arrival(message, stream, record.offset, False, timed, record.timestamp)
        for record in records
        for message in read_message(record.value, mapping, record.key, record.timestamp)
    ]
