"""The record of each reader's editions, in `state/editions/`."""

from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from tldr_assets.briefing.report.edition import Coverage, Edition
from tldr_assets.digest import digest
from tldr_assets.errors import StoreError
from tldr_assets.stores.files import Files
from tldr_assets.stores.formats import read_document, write_document

T = TypeVar("T")


@dataclass
class Sending:
    """One edition on one channel. Until it is sent, `fault` is why the last try failed."""

    sent_at: datetime | None = None
    tried_at: datetime | None = None
    fault: str = ""


@dataclass
class Issue:
    """An edition that was made, and so never changes, with how it fared on each channel."""

    number: int
    day: date
    subject: str
    channels: dict[str, Sending]


@dataclass
class Ledger:
    issues: list[Issue] = field(default_factory=list)
    coverage: Coverage | None = None


@dataclass
class _Approval:
    token: str
    at: datetime


class EditionRecord:
    """One reader's. An edition exists once the ledger lists it; the ledger's writers hold the `deliver` lock."""

    def __init__(self, files: Files, reader: str) -> None:
        self._files = files
        self._folder = f"state/editions/{digest(reader.casefold())}"

    def ledger(self) -> Ledger:
        return self._read("ledger", Ledger) or Ledger()

    def save(self, ledger: Ledger, edition: Edition | None = None) -> None:
        if edition:
            self._write(f"{edition.number:06}", edition)
        self._write("ledger", ledger)

    def edition(self, number: int) -> Edition:
        if not (edition := self._read(f"{number:06}", Edition)):
            raise StoreError(f"{self._files.location(f'{self._folder}/{number:06}.json')} is missing")
        return edition

    def approve(self, edition: Edition, at: datetime) -> None:
        self._write("approval", _Approval(edition.token, at))

    def is_approved(self, edition: Edition) -> bool:
        approval = self._read("approval", _Approval)
        return approval is not None and approval.token == edition.token

    def _read(self, stem: str, kind: type[T]) -> T | None:
        name = f"{self._folder}/{stem}.json"
        document = read_document(self._files, name)
        try:
            return None if document is None else _adapter(kind).validate_python(document)  # type: ignore[arg-type]
        except ValidationError as error:
            raise StoreError(f"{self._files.location(name)} is damaged: {error.errors()[0]['msg']}") from None

    def _write(self, stem: str, value: object) -> None:
        document = _adapter(type(value)).dump_python(value, mode="json")  # type: ignore[arg-type]
        write_document(self._files, f"{self._folder}/{stem}.json", document)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
