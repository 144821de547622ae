"""OpenAlex's API: queries as filters, cursor paging, and the day's budget."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple

import orjson

from tldr_assets.errors import InputError
from tldr_assets.settings.feeds import FetchSettings
from tldr_assets.settings.research import OpenAlexSettings, WorksQuery
from tldr_assets.sources.records import Record
from tldr_assets.sources.research.parsing import authors_may_be_cut

_PER_PAGE = 100
_IDS_PER_FILTER = 50
_ADVICE = {
    400: "check its filter",
    401: "check research.openalex.key",
    403: "check research.openalex.key and the filter",
}
_TOPIC_FILTERS = {"": "topics.id", **{f"{level}s": f"topics.{level}.id" for level in ("subfield", "field", "domain")}}


class OpenAlexError(InputError):
    """The message is a phrase to follow the query's name, and says what to do."""

    def __init__(self, cause: str, retry_at: datetime | None = None, status: int | None = None) -> None:
        super().__init__(f"{cause}; retry after {retry_at:%Y-%m-%d %H:%M} UTC" if retry_at else cause)
        self.retry_at, self.status = retry_at, status


class Page(NamedTuple):
    records: list[Record]
    total: int
    next_cursor: str | None


def parameters_of(query: WorksQuery, since: date | None = None) -> dict[str, str | None]:
    level = query.topics[0].rpartition("/")[0] if query.topics else ""
    filters = {
        _TOPIC_FILTERS[level]: "|".join(topic.rpartition("/")[2] for topic in query.topics),
        "primary_location.source.id": "|".join(query.journals),
        "authorships.institutions.id": "|".join(query.institutions),
        "from_publication_date": max(filter(None, [query.from_date, since]), default=None),
        "to_publication_date": query.to_date,
        "has_doi": query.only_with_doi and "true",
    }
    conditions = [*(f"{name}:{value}" for name, value in filters.items() if value), query.filter]
    return {"filter": ",".join(filter(None, conditions)), "search": query.search}


class OpenAlex:
    def __init__(self, settings: OpenAlexSettings, fetching: FetchSettings) -> None:
        self._settings, self._fetching = settings, fetching
        self._reset_at: datetime | None = None
        self._spent = False

    def pages(self, parameters: dict[str, str | None], cursor: str | None = "*") -> Iterator[Page]:
        """Each work comes with all its authors."""
        while cursor:
            listed = self._list("works", {**parameters, "cursor": cursor})
            if listed.next_cursor == cursor:
                raise OpenAlexError("OpenAlex gave the same page again; retry later")
            yield listed._replace(records=[self._completed(record) for record in listed.records])
            cursor = listed.next_cursor

    def institutions(self, ids: Sequence[str]) -> Iterator[list[Record]]:
        """Only their own records say where they are."""
        for at in range(0, len(ids), _IDS_PER_FILTER):
            wanted = "openalex:" + "|".join(ids[at : at + _IDS_PER_FILTER])
            fields = "id,display_name,ror,type,country_code,geo"
            yield self._list("institutions", {"filter": wanted, "select": fields}).records

    def _list(self, path: str, parameters: dict[str, str | None]) -> Page:
        if self._spent:
            raise OpenAlexError("OpenAlex's daily budget is spent", self._reset_at, 429)
        body = self._get(path, {**parameters, "per_page": _PER_PAGE})
        try:
            records = [Record(str(each.get("id")), each) for each in body["results"]]
            return Page(records, int(body["meta"]["count"]), body["meta"].get("next_cursor") if records else None)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise OpenAlexError("OpenAlex's answer is not a list of results; retry later") from None

    def _completed(self, record: Record) -> Record:
        """A single work costs nothing, and lists every author. If it is gone, the short list stays, flagged."""
        try:
            if authors_may_be_cut(record.fields):
                single = self._get(f"works/{record.place.rpartition('/')[2]}", {})
                return record._replace(fields={"is_authors_truncated": False} | single)
        except OpenAlexError as error:
            if error.status != 404:
                raise
        except InputError:
            pass  # it is refused, with its cause, when it is landed
        return record

    def _get(self, path: str, parameters: dict[str, Any]) -> dict[str, Any]:
        from tldr_assets.sources.fetch import FetchError
        from tldr_assets.sources.research.api import ask

        key = self._settings.key and self._settings.key.get_secret_value()
        try:
            response = ask(self._fetching, f"{self._settings.url.rstrip('/')}/{path}", parameters | {"api_key": key})
        except FetchError as error:
            retry_at = None if error.retry_after is None else _after(error.retry_after)
            if error.status == 429:
                midnight = datetime.combine(_after(86_400), time(), UTC)  # when budgets start again
                cause = "OpenAlex's daily budget is spent" + ("" if key else " (a free key has a larger one)")
                raise OpenAlexError(cause, retry_at or self._reset_at or midnight, 429) from None
            advice = "" if retry_at else f"; {_ADVICE.get(error.status or 0, 'retry in a few minutes')}"
            raise OpenAlexError(f"OpenAlex {error}{advice}", retry_at, error.status) from None
        if (reset := response.headers.get("X-RateLimit-Reset", "")).isdecimal():
            self._reset_at = _after(min(int(reset), 86_400))
            self._spent = response.headers.get("X-RateLimit-Remaining") == "0"
        try:
            return dict(orjson.loads(response.body))
        except (ValueError, TypeError):
            raise OpenAlexError("OpenAlex's answer is not a JSON object; retry later") from None


def _after(seconds: float) -> datetime:
    """Rounded up to the minute, as it is shown."""
    return (datetime.now(UTC) + timedelta(seconds=seconds + 60)).replace(second=0, microsecond=0)
