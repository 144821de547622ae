"""Files of OpenAlex's works or institutions, snapshot folders of them, and the World Bank's saved replies."""

import gzip
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tldr_assets.digest import digest
from tldr_assets.errors import InputError
from tldr_assets.sources.formats import extension_of, read_records
from tldr_assets.sources.records import InputFile, Record, Refusal, Shape, printable, unreadable_as
from tldr_assets.sources.research.parsing import Kind
from tldr_assets.sources.research.shelf import Haul, Shelf, Source
from tldr_assets.sources.research.world_bank import read_reply

_IDS = frozenset({"id", "workid", "institutionid"})
_KNOWN = _IDS | {"deleteddate", "displayname", "name", "type", "countrycode", "country", "city", "latitude"}
_SHAPE = Shape(known=_KNOWN, needed=_IDS, own=_IDS, hint="with a column named id")


def files_at(path: Path) -> list[tuple[Path, str]]:
    """A file, or a folder's files but its manifest, each with the name that it is known by."""
    if not path.is_dir():
        return [(path, printable(path.name))]
    found = (each for each in path.rglob("*") if each.is_file() and not each.name.startswith((".", "manifest")))
    return [(each, printable(each.relative_to(path.parent).as_posix())) for each in sorted(found)]


def read_file(shelf: Shelf, kind: Kind, path: Path, name: str) -> Source:
    """The file as a source, to be saved. One that can't be read to its end, or holds nothing of use, is refused."""
    haul, note = Haul(), None
    if kind in ("works", "institutions"):
        shelf.add(haul, kind, name, _openalex_records(path, name))
    else:
        try:
            data = path.read_bytes()
            reply = read_reply(gzip.decompress(data) if name.lower().endswith(".gz") else data)
        except (OSError, EOFError, zlib.error, InputError) as error:
            cause = unreadable_as("a reply of the World Bank", error)
            raise InputError(f"{name}: {cause}") from None
        kind = "countries" if any("iso2Code" in record.fields for record in reply.records) else "indicators"
        note = f"is only page {reply.page} of {reply.pages}" if reply.pages > 1 else None
        shelf.add(haul, kind, name, reply.records)
    if not haul.records:
        raise InputError(haul.refusals[0] if haul.refusals else f"{name}: holds no {kind}")
    return Source(digest(kind, *haul.parts), name, kind, whole=haul, note=note)


def _openalex_records(path: Path, name: str) -> Iterator[Record | Refusal]:
    # The snapshot's JSON Lines are named like part_000.gz.
    is_bare = name.endswith(".gz") and not extension_of(name)
    for record in read_records(InputFile.at(path, f"{name[:-3]}.jsonl.gz" if is_bare else name), _SHAPE):
        if isinstance(record, Refusal):
            record = replace(record, origin=name)
            if not record.place:
                raise InputError(str(record))
        yield record
