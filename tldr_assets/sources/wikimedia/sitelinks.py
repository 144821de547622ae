"""Which pages are about which item, from Wikidata's JSON dump or its `wb_items_per_site` table."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import orjson
import polars as pl

from tldr_assets.sources.wikimedia.chunks import DumpError, is_compressed, read_chunks, to_lines

# `internal` is true where Wikidata says that the item is a wiki's own page. Only the JSON dump tells.
SITELINKS = pl.Schema({"item": pl.Int32, "site": pl.String, "title": pl.String, "internal": pl.Boolean})

# Disambiguation pages (two kinds), categories, templates, modules, portals and project pages.
_INTERNAL = {4167410, 22808320, 4167836, 11266439, 15184295, 4663903, 14204246}
_BEFORE_A_ROW = r"^(?:\),\s*|(?:\);)?(?:INSERT INTO .*VALUES\s*)?)\([0-9]+, ?[0-9]+, ?$"

# Like `map`, which a cluster may stand in for.
Mapper = Callable[[Callable[[bytes], pl.DataFrame], Iterable[bytes]], Iterable[pl.DataFrame]]


def read_sitelinks(path: Path, *, allow_excerpt: bool = False, mapper: Mapper = map) -> Iterator[pl.DataFrame]:
    """Every sitelink, a chunk at a time. Use none of them until the last has come: only the end shows truncation.

    An excerpt is a dump's first entities, compressed afterwards: its checksum holds, though its list is never closed.
    """
    chunks = read_chunks(path)
    first = last = next(chunks, b"")

    def every_chunk() -> Iterator[bytes]:
        nonlocal last
        for chunk in chain([first], chunks):
            last = last[-200:] + chunk[-200:]
            yield chunk

    start = first.lstrip()[:200]
    if start.startswith((b"[", b"{")):
        yield from mapper(parse_entities, every_chunk())
        closed = start.startswith(b"{") or last.rstrip().endswith(b"]")
        if not closed and not (allow_excerpt and is_compressed(path)):
            raise DumpError("is truncated: its list of entities has no closing `]`")
    elif b"wb_items_per_site" in first:
        yield from mapper(parse_rows, every_chunk())
        signed = b"-- MySQL dump" in start or b"-- MariaDB dump" in start
        if b"-- Dump completed" not in last and (signed or not last.rstrip().endswith(b";")):
            raise DumpError("is truncated: it stops before the dump's last line")
    else:
        raise DumpError("is neither Wikidata's JSON dump nor its wb_items_per_site table" if start else "is empty")


def parse_entities(chunk: bytes) -> pl.DataFrame:
    """Lines of the JSON dump, each an entity."""
    rows: list[tuple[int, str, str, bool]] = []
    for line in chunk.split(b"\n"):
        if not (text := line.strip(b" \t\r,[]")):
            continue
        try:
            rows += [row for entity in orjson.loads(b"[%s]" % text) for row in _links_of(entity)]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise DumpError(f"is truncated or corrupt: this line is not one whole entity: {_start(text)}") from None
    try:
        return pl.DataFrame(rows, SITELINKS, orient="row")
    except (pl.exceptions.PolarsError, TypeError, OverflowError):
        raise DumpError("is corrupt: an entity's id or title is not a valid one") from None


def parse_rows(chunk: bytes) -> pl.DataFrame:
    """Lines of the SQL dump, with many rows to a line or one."""
    # With the escapes put aside, every quote opens or closes a site or a title, so a row is four pieces.
    lines = to_lines(chunk.replace(b"\\\\", b"\x01").replace(b"\\'", b"\x02").replace(b'\\"', b'"'))
    data = lines.filter(lines.str.contains(r"^(?:INSERT INTO `?wb_items_per_site.*\(\d|\(\d)"))
    if data.is_empty():
        return SITELINKS.to_frame()
    pieces = data.str.join("").str.split("'").explode()
    if len(pieces) % 4 != 1 or pieces[-1] not in (");", "),"):
        raise DumpError(f"is truncated or corrupt: a row is not whole, near {_start(data[-1][-60:].encode())}")
    names = ("numbers", "site", "comma", "title")
    rows = pl.DataFrame({name: pieces[:-1].gather_every(4, at) for at, name in enumerate(names)}).with_columns(
        item=pl.col("numbers").str.strip_chars_end(", ").str.split(",").list.last().str.strip_chars(" ")
    )
    rows = rows.with_columns(pl.col("item").cast(pl.Int32, strict=False))
    whole = pl.col("numbers").str.contains(_BEFORE_A_ROW) & pl.col("comma").is_in([",", ", "])
    if (bad := rows.filter(~whole | pl.col("item").is_null())).height:
        raise DumpError(f"is corrupt: a row is not (row, item, site, title), near {_start(bad['numbers'][0].encode())}")
    title = pl.col("title").str.replace_many(["\x01", "\x02"], ["\\", "'"])
    return rows.select("item", "site", title, internal=False)


def _links_of(entity: dict[str, Any]) -> list[tuple[int, str, str, bool]]:
    if not (entity["id"].startswith("Q") and entity.get("sitelinks")):
        return []
    item, internal = int(entity["id"][1:]), _is_internal(entity)
    # Joining raises TypeError for a title that isn't text.
    return [(item, site, "".join([link["title"]]), internal) for site, link in entity["sitelinks"].items()]


def _is_internal(entity: dict[str, Any]) -> bool:
    kinds = (
        claim["mainsnak"].get("datavalue", {}).get("value", {}) for claim in (entity.get("claims") or {}).get("P31", ())
    )
    return any(kind.get("numeric-id") in _INTERNAL for kind in kinds)


def _start(text: bytes) -> str:
    return repr(text[:60].decode(errors="replace"))
