"""Which versions of which items have landed, and where, without reading their text.

The index is only a cache of the landed segments. Opening it adds those that it lacks and drops those that are gone,
so a kill between writing a segment and indexing it does no harm, and the index may be deleted.
"""

from collections.abc import Iterable
from contextlib import suppress

import polars as pl

from tldr_assets.digest import digest
from tldr_assets.errors import StoreError
from tldr_assets.sources.landing import Landing, Segment
from tldr_assets.stores.formats import read_frame, write_frame

_FOLDER = "landing/index"
_HASHES = ["key", "item", "version"]
_SCHEMA = pl.Schema({**dict.fromkeys([*_HASHES, "segment"], pl.UInt64), "day": pl.Date})
# Parts below this size are merged as they come, so a collection rewrites a bounded number of rows.
_FULL_PART = 30_000


class Index:
    def __init__(self, landing: Landing, segments: Iterable[Segment]) -> None:
        self._files = landing.files
        self.segments = {_number(each): each for each in segments if each.kind == "items"}
        self._parts: dict[str, pl.DataFrame] = {}
        self._unsaved: list[pl.DataFrame] = []
        self._spent: list[str] = []
        lacking = set(self.segments)
        for name in self._files.names(_FOLDER):
            self._load(f"{_FOLDER}/{name}", lacking)
        for segment in map(self.segments.__getitem__, sorted(lacking)):
            if (rows := read_frame(self._files, segment.name, _HASHES)) is not None:
                self.add(segment, rows)

    def find(self, hashes: Iterable[int], column: str = "key") -> pl.DataFrame:
        """Every landed version that has one of the hashes in that column."""
        rows = pl.concat([pl.DataFrame(schema=_SCHEMA), *self._parts.values(), *self._unsaved], rechunk=False)
        return rows.filter(among(column, hashes))

    def add(self, segment: Segment, rows: pl.DataFrame) -> None:
        self.segments[_number(segment)] = segment
        self._unsaved.append(rows.select(*_HASHES, segment=pl.lit(_number(segment), pl.UInt64), day=segment.day))

    def save(self) -> None:
        if self._unsaved:
            small = [name for name, part in self._parts.items() if part.height < _FULL_PART]
            merged = pl.concat([*map(self._parts.pop, small), *self._unsaved], rechunk=True)
            name = f"{_FOLDER}/{digest(*merged['segment'].unique().sort())}.parquet"
            write_frame(self._files, name, merged)
            self._parts[name], self._unsaved = merged, []
            self._spent += small
        for name in self._spent:
            if name not in self._parts:
                self._files.delete(name)
        self._spent = []

    def _load(self, name: str, lacking: set[int]) -> None:
        part = None
        with suppress(StoreError):
            part = read_frame(self._files, name)
        covered = set() if part is None else set(part["segment"].rle().struct.field("value"))
        if part is not None and covered <= lacking:
            self._parts[name] = part
            lacking -= covered
        else:  # damaged, left over from a merge, or listing segments that are gone
            self._spent.append(name)


def among(column: str, hashes: Iterable[int]) -> pl.Expr:
    series = hashes if isinstance(hashes, pl.Series) else pl.Series(list(hashes), dtype=pl.UInt64)
    return pl.col(column).is_in(series.implode())


def _number(segment: Segment) -> int:
    return int(digest(segment.name), 16)
