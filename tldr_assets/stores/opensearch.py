"""An OpenSearch or Elasticsearch index of any documents, which readers know only by its alias."""

import logging
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import orjson
import polars as pl
import polars.selectors as cs

from tldr_assets.errors import SettingsError, StoreError
from tldr_assets.extras import extra
from tldr_assets.stores.formats import FORMAT_VERSION, check_version

with extra("opensearch", "An OpenSearch or Elasticsearch index"):
    import opensearchpy

Json = Mapping[str, Any]

_BAD_URL = "search.url should be https://USER:PASSWORD@HOST:PORT; in a password, write / as %2F"
_BYTES_PER_REQUEST = 5 << 20
# A search that began on the old index must be able to finish.
_GRACE_SECONDS = 1
# We report each failure once ourselves; the client would add a traceback.
logging.getLogger("opensearch").setLevel(logging.ERROR)


class AliasedIndex:
    """Each index carries our mark and the writer's notes. One without the mark is never changed.

    Documents come as frames, in which the column `_id` names each. Writers must take turns.
    """

    def __init__(self, url: str, alias: str, certificates: Path | None = None) -> None:
        try:
            parts = urlsplit(url)
            address = parts.scheme in ("http", "https") and parts.hostname and "@" not in url.partition(parts.netloc)[2]
            port = parts.port or (443 if parts.scheme == "https" else 9200)
        except ValueError:
            address = False
        if not address:
            raise SettingsError(_BAD_URL)
        self._alias = alias
        self._place = f"{parts.scheme}://{parts.hostname}:{port}"
        host = url if parts.port else parts._replace(netloc=f"{parts.netloc.rstrip(':')}:{port}").geturl()
        trust: Json = {"ca_certs": str(certificates)} if certificates else {}
        try:
            self._client = opensearchpy.OpenSearch(host, timeout=60, max_retries=1, **trust)
        except (ValueError, TypeError):  # such as a user without a password, or a password beyond Latin-1
            raise SettingsError(_BAD_URL) from None

    def __str__(self) -> str:
        return f"{self._place}/{self._alias}"

    def notes(self) -> Json | None:
        """What the last writer left with the live index; None if there is no index."""
        with self._explained():
            return next((orjson.loads(mark["notes"]) for mark in self._live().values()), None)

    def rebuild(self, properties: Json, documents: Iterable[pl.DataFrame], notes: Json | None = None) -> int:
        """Fill a new index and switch the alias to it. If anything fails, the old one stays."""
        with self._explained():
            self._sweep()
            name = f"{self._alias}-{uuid.uuid4().hex[:12]}"
            mappings = {"dynamic": "strict", "properties": properties, "_meta": self._mark(notes)}
            # A replica with no second node to live on would leave the cluster yellow.
            self._client.indices.create(
                index=name, body={"mappings": mappings, "settings": {"auto_expand_replicas": "0-1"}}
            )
            written = self._write(name, documents)
            if (held := self._client.count(index=name)["count"]) != written:
                raise StoreError(f"{self} was not switched: of {written:,} documents, {held:,} have distinct ids")
            moves = [("add", name), *(("remove", old) for old in self._live())]
            actions = [{action: {"index": index, "alias": self._alias}} for action, index in moves]
            self._client.indices.update_aliases(body={"actions": actions})
            time.sleep(_GRACE_SECONDS if len(moves) > 1 else 0)
            self._sweep()
            return written

    def update(self, documents: Iterable[pl.DataFrame], notes: Json | None = None, remove: Json | None = None) -> int:
        """Add or replace documents in the live index, then remove those that the query `remove` finds."""
        with self._explained():
            if not (name := next(iter(self._live()), None)):
                raise StoreError(f"{self} doesn't exist yet, so there is nothing to add to")
            written = self._write(name, documents)
            if remove:
                self._client.delete_by_query(index=name, body={"query": remove}, refresh=True)
            if notes is not None:
                self._client.indices.put_mapping(index=name, body={"_meta": self._mark(notes)})
            return written

    def _write(self, name: str, documents: Iterable[pl.DataFrame]) -> int:
        actions = (
            {"_index": name, "_id": key, "_source": source}
            for frame in documents
            for key, source in frame.with_columns(cs.datetime().dt.to_string("%+"))
            .select("_id", pl.struct(pl.exclude("_id")).struct.json_encode().alias("_source"))
            .iter_rows()
        )
        written = 0
        for stored, reply in opensearchpy.helpers.streaming_bulk(
            self._client, actions, 2000, _BYTES_PER_REQUEST, raise_on_error=False, max_retries=4
        ):
            if not stored:
                refusal = reply["index"]
                raise StoreError(f"{self} refused the document {refusal['_id']}: {refusal['error']['reason']}")
            written += 1
        self._client.indices.refresh(index=name)
        return written

    def _mark(self, notes: Json | None) -> Json:
        # As text, because the server would merge an object with the one before.
        text = orjson.dumps(notes or {}).decode()
        return {"tldr_assets": {"alias": self._alias, "format": FORMAT_VERSION, "notes": text}}

    def _marks(self, pattern: str) -> dict[str, Json | None]:
        indices = self._client.indices.get_mapping(index=pattern, ignore_unavailable=True)
        marks = {name: index["mappings"].get("_meta", {}).get("tldr_assets", {}) for name, index in indices.items()}
        return {name: mark if mark.get("alias") == self._alias else None for name, mark in marks.items()}

    def _live(self) -> dict[str, Json]:
        live = {}
        for name, mark in self._marks(self._alias).items():
            if not mark:
                raise StoreError(f"{self} is an index that tldr-assets didn't make; choose another search.index")
            check_version(str(self), mark["format"])
            live[name] = mark
        return live

    def _sweep(self) -> None:
        live = self._live()
        for name, mark in self._marks(f"{self._alias}-*").items():
            if mark and name not in live:
                self._client.indices.delete(index=name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (opensearchpy.AuthenticationException, opensearchpy.AuthorizationException):
            raise StoreError(f"Can't use {self}: the server refused the login, or it lacks a permission") from None
        except opensearchpy.SSLError as error:
            raise StoreError(f"Can't use {self}: {error.error}. See search.certificates.") from None
        except opensearchpy.ConnectionError:
            raise StoreError(f"Can't use {self}: the server doesn't answer") from None
        except opensearchpy.OpenSearchException as error:
            raise StoreError(f"Can't use {self}: {str(error)[:300]}") from None
