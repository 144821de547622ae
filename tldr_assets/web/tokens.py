"""Login tokens, one per reader. They are long and random, so a plain hash is all that need be stored."""

import secrets
from hashlib import sha256

from tldr_assets.errors import NotFoundError
from tldr_assets.project.citations import choose, reader_named
from tldr_assets.project.folder import Project
from tldr_assets.stores.formats import read_document, write_document

_FILE = "state/site_tokens.json"


def make_token(project: Project, reader: str | None) -> tuple[str, str]:
    """The reader's name and their new token, which replaces any earlier one."""
    reader, token = reader_named(project, reader).name, secrets.token_urlsafe(32)
    with project.lock("tokens"):
        write_document(project.lake, _FILE, {"hashes": token_hashes(project) | {reader: _hash(token)}})
    return reader, token


def revoke_token(project: Project, reader: str | None) -> str:
    with project.lock("tokens"):
        if not (hashes := token_hashes(project)):
            raise NotFoundError("No reader has a token")
        del hashes[reader := choose(reader, hashes, "reader with a token")]
        write_document(project.lake, _FILE, {"hashes": hashes})
    return reader


def holder_of(project: Project, token: str) -> str | None:
    """A token stops working when its reader leaves readers.yaml."""
    given, hashes = _hash(token), token_hashes(project)
    names = (reader.name for reader in project.roster.readers)
    return next((name for name in names if secrets.compare_digest(hashes.get(name, ""), given)), None)


def token_hashes(project: Project) -> dict[str, str]:
    return dict((read_document(project.lake, _FILE) or {}).get("hashes", {}))


def _hash(token: str) -> str:
    return sha256(token.strip().encode(errors="replace")).hexdigest()
