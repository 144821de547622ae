"""Everything in an OpenTLDR data folder but its content, which is collected like any other file's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tldr_assets.errors import InputError
from tldr_assets.sources.folders import Found
from tldr_assets.sources.formats import extension_of, read_opentldr_records
from tldr_assets.sources.opentldr.records import CONTENT
from tldr_assets.sources.records import Record, Refusal

_EXTENSIONS = (".txt", ".text", ".json", ".csv", ".cql", ".cypher")
# Looking at a file in S3 means downloading it, so a folder is judged by a few of each kind in each of its folders.
_LOOKED_AT = 3


class Entry(NamedTuple):
    origin: str
    place: str
    fields: dict[str, Any]

    def text(self, *names: str) -> str:
        """The first of these fields that has a value."""
        values = (self.fields.get(name) for name in names)
        return next((text for value in values if value is not None and (text := str(value).strip())), "")

    def refusal(self, cause: str) -> Refusal:
        return Refusal(self.origin, self.place, cause)


@dataclass
class Repository:
    by_class: dict[str, list[Entry]] = field(default_factory=lambda: defaultdict(list))
    refused: list[Refusal] = field(default_factory=list)


def is_repository(files: Iterable[Found]) -> bool:
    alike: dict[tuple[str, str], list[Found]] = defaultdict(list)
    for file in files:
        alike[file.origin.rpartition("/")[0], extension_of(file.origin)].append(file)
    sample = (file for group in alike.values() for file in group[:_LOOKED_AT])
    return any(isinstance(each, Record) for file in sample for each in _read(file))


def read_repository(files: Iterable[Found]) -> Repository:
    repository = Repository()
    for file in files:
        for each in _read(file):
            if isinstance(each, Refusal):
                repository.refused.append(each)
            elif (kind := each.fields["class"]) != CONTENT:
                repository.by_class[kind].append(Entry(file.origin, each.place, each.fields))
    return repository


def _read(file: Found) -> Iterator[Record | Refusal]:
    if extension_of(file.origin) in _EXTENSIONS:
        try:
            with file.on_disk() as path:
                yield from read_opentldr_records(file.input_file(path))
        except InputError as error:
            yield Refusal(file.origin, "", str(error))
