"""The lake on S3."""

import mimetypes
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from tldr_assets.stores.files import Item, Result
from tldr_assets.stores.locks import Lease
from tldr_assets.stores.s3 import S3Place, error_code, s3_errors

_AT_ONCE = 8  # the client keeps ten connections
_ABSENT = ("NoSuchKey", "NoSuchBucket")
_CHANGED = ("PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")


class S3Files:
    """Objects below a prefix. S3 replaces an object whole and durably. The first write creates a missing bucket."""

    def __init__(self, client: Any, place: S3Place) -> None:
        self._client, self._place = client, place
        self._leases: list[Lease] = []

    @property
    def endpoint(self) -> str:
        return str(self._client.meta.endpoint_url)

    def read(self, name: str) -> bytes | None:
        found = self.read_version(name)
        return found[0] if found else None

    def write(self, name: str, data: bytes, *, durable: bool = False) -> None:
        self._confirm_leases()
        with self._naming("write", name):
            self._put(name, data)

    def delete(self, name: str) -> None:
        self._confirm_leases()
        self.discard(name)

    def names(self, folder: str) -> list[str]:
        # Consoles mark a folder with an empty object whose name ends in a slash.
        names = self._list(folder, "Contents", "Key")
        return sorted(name for name in names if name.rpartition("/")[2][:1] not in ("", "."))

    def folders(self, folder: str) -> list[str]:
        return sorted(name.removesuffix("/") for name in self._list(folder, "CommonPrefixes", "Prefix", Delimiter="/"))

    def location(self, name: str) -> str:
        return f"{self._place}{name}"

    def each(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return list(pool.map(work, items))  # after an error, work that hasn't begun is dropped

    @contextmanager
    def lease(self, name: str, holder: str, on_wait: Callable[[], object] = lambda: None) -> Iterator[None]:
        """Keep other machines out. If the lease is lost, writes are refused."""
        lease = Lease(self, f"locks/{name}.lease", holder)
        with lease.held(on_wait):
            self._leases.append(lease)
            try:
                yield
            finally:
                self._leases.remove(lease)

    def read_version(self, name: str) -> tuple[bytes, str] | None:
        with self._naming("read", name, passing=_ABSENT):
            answer = self._client.get_object(**self._address(name))
            return answer["Body"].read(), answer["ETag"]
        return None

    def write_if(self, name: str, data: bytes, version: str | None) -> bool:
        """Write only if the file is at that version or, given None, doesn't exist.

        Some servers ignore the condition or refuse it. The file is written then, and `doctor` says so.
        """
        with self._naming("write", name, passing=_CHANGED):
            try:
                self._put(name, data, **({"IfMatch": version} if version else {"IfNoneMatch": "*"}))
            except self._client.exceptions.ClientError as error:
                if error_code(error) != "NotImplemented":
                    raise
                self._put(name, data)
            return True
        return False

    def discard(self, name: str) -> None:
        with self._naming("delete", name, passing=_ABSENT):
            self._client.delete_object(**self._address(name))

    def _confirm_leases(self) -> None:
        for lease in list(self._leases):
            lease.confirm()

    def _put(self, name: str, data: bytes, **condition: str) -> None:
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        kind += "; charset=utf-8" if kind.startswith("text/") else ""
        request = self._address(name) | condition | {"Body": data, "ContentType": kind}
        with suppress(self._client.exceptions.NoSuchBucket):
            self._client.put_object(**request)
            return
        region = self._client.meta.region_name
        where = {} if region in (None, "us-east-1", "aws-global") else {"LocationConstraint": region}
        with self._naming("create the bucket for", name, passing=("BucketAlreadyOwnedByYou", "OperationAborted")):
            self._client.create_bucket(Bucket=self._place.bucket, **(where and {"CreateBucketConfiguration": where}))
        self._client.put_object(**request)

    def _list(self, folder: str, section: str, field: str, **options: str) -> list[str]:
        prefix = self._place.prefix + (f"{folder.strip('/')}/" if folder else "")
        with self._naming("list", folder, passing=_ABSENT):
            paginator = self._client.get_paginator("list_objects_v2")
            pages = paginator.paginate(Bucket=self._place.bucket, Prefix=prefix, **options)
            return [entry[field].removeprefix(prefix) for page in pages for entry in page.get(section, ())]
        return []

    def _address(self, name: str) -> dict[str, str]:
        return {"Bucket": self._place.bucket, "Key": self._place.prefix + name}

    @contextmanager
    def _naming(self, action: str, name: str, passing: tuple[str, ...] = ()) -> Iterator[None]:
        with s3_errors(f"{action} {self.location(name)}"):
            try:
                yield
            except self._client.exceptions.ClientError as error:
                if error_code(error) not in passing:
                    raise
