"""Each file as it was last read. This mostly saves work: reading a file again would land nothing twice."""

from typing import Any, TypedDict

from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, write_document

_NAME = "landing/inbox.json"


class OpenRow(TypedDict):
    """A last row without a line end, which the file's writer may not have finished."""

    version: int
    size: int
    checksum: str


class Seen(TypedDict):
    stamp: str
    checksum: str
    rules: str  # a file with refusals is read again when these change
    columns: dict[str, str]
    items: int
    refused: list[Any]
    former_origins: list[str]
    open_row: OpenRow | None


def unread(stamp: str = "", checksum: str = "") -> Seen:
    return Seen(
        stamp=stamp, checksum=checksum, rules="", columns={}, items=0, refused=[], former_origins=[], open_row=None
    )


def read_ledger(files: Files) -> dict[str, Seen]:
    return {origin: unread() | seen for origin, seen in (read_document(files, _NAME) or {}).get("files", {}).items()}


def write_ledger(files: Files, ledger: dict[str, Seen]) -> None:
    write_document(files, _NAME, {"files": ledger})
