"""Which project a database belongs to."""

import uuid

from tldr_assets.errors import StoreError
from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, write_document
from tldr_assets.stores.tables import ServerStore

_NAME = "state/claims.json"


class Claims:
    """The database holds a token, `DATABASE:TURN`, that the project's lake also holds.

    Every run changes it, so a project that was moved still has it, and of two copies only the first to run does.
    """

    def __init__(self, lake: Files) -> None:
        self._lake = lake

    def require_ours(self, store: ServerStore) -> str:
        claim = store.claim()
        while claim and claim not in self._read().get(claim.partition(":")[0], ()):
            if claim == (claim := store.claim()):  # else our own runs renewed it between the two looks
                raise _taken(store)
        return claim

    def renew(self, store: ServerStore, *, by_force: bool = False) -> None:
        old = store.claim() if by_force else self.require_ours(store)
        database = old.partition(":")[0] or uuid.uuid4().hex
        new = f"{database}:{uuid.uuid4().hex}"
        # Both are kept, so that a kill between the two writes does no harm.
        write_document(self._lake, _NAME, self._read() | {database: [old, new]})
        if not store.replace_claim(old, new):
            raise _taken(store)

    def _read(self) -> dict[str, list[str]]:
        return read_document(self._lake, _NAME) or {}


def _taken(store: ServerStore) -> StoreError:
    return StoreError(
        f"{store} was last written by another project, or by another copy of this one. Give this project a database "
        "of its own, or run `tldr-assets adopt` to replace what the other wrote."
    )
