"""Bringing one lake's files over to another, without losing what either holds."""

from collections.abc import Mapping

import xxhash

from tldr_assets.errors import StoreError
from tldr_assets.stores.files import Files, LocalFiles

KEPT = ("landing/", "state/", "releases/")
REBUILT = ("tables/", "reports/", "models/", "cache/")
# A lake that lacks this has been emptied, so what is missing from it was not withdrawn on purpose.
_IN_USE = "state/in-use"

Contents = Mapping[str, str]  # name -> a hash of the file


def move_lake(source: Files, target: Files, as_left: Contents) -> tuple[Contents, bool]:
    """Make the target what the source is, unless the target is the one that has gone on.

    `as_left` is what the target held when the project last left it. Returns what the source holds, and whether it was
    copied. The source is only read, and a move that is cut short can be made again.
    """
    ours, theirs = _contents(source), _contents(target)
    if source.read(_IN_USE) is None:
        as_left = {}
    differing = sorted(name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name))
    kept = [name for name in differing if name.startswith(KEPT)]
    new_there = [name for name in kept if theirs.get(name) not in (None, as_left.get(name))]
    if new_there and any(ours.get(name) != as_left.get(name) for name in kept):
        raise StoreError(f"each has data that the other lacks, such as {target.location(new_there[0])}")

    def copy(name: str) -> None:
        if (data := source.read(name)) is not None:
            target.write(name, data, durable=name.startswith(KEPT))

    if not new_there:
        carrier = source if isinstance(target, LocalFiles) else target  # whichever has round trips to overlap
        carrier.each(target.delete, [name for name in differing if name not in ours and name in as_left])
        carrier.each(copy, [name for name in differing if name in ours])
    mark_in_use(target)
    return ours, not new_there


def mark_in_use(lake: Files) -> None:
    if lake.read(_IN_USE) is None:  # a reader's keys may not allow a write
        lake.write(_IN_USE, b"", durable=True)


def _contents(lake: Files) -> dict[str, str]:
    names = [folder + name for folder in (*KEPT, *REBUILT) for name in lake.names(folder) if folder + name != _IN_USE]
    hashes = lake.each(lambda name: xxhash.xxh3_128_hexdigest(lake.read(name) or b""), names)
    return dict(zip(names, hashes, strict=True))
