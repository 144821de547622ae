"""Collecting what the settings ask of OpenAlex and the World Bank. What is fetched is kept, whatever fails later."""

from collections.abc import Iterator
from datetime import date, timedelta

from tldr_assets.digest import digest
from tldr_assets.errors import InputError
from tldr_assets.settings.feeds import FetchSettings
from tldr_assets.settings.research import ResearchSettings
from tldr_assets.sources.records import Record
from tldr_assets.sources.research.openalex import OpenAlex, OpenAlexError, parameters_of
from tldr_assets.sources.research.parsing import Kind
from tldr_assets.sources.research.shelf import SAMPLE, Haul, Shelf, Source
from tldr_assets.sources.research.world_bank import every_record

_POPULATION = "SP.POP.TOTL"
_WORKS_PER_CHECKPOINT = 1000
_PLACES = "openalex-institutions"

Request = tuple[Source, str, dict[str, str | None]]  # with its URL and parameters


def chosen_sources(shelf: Shelf, settings: ResearchSettings) -> list[Source]:
    """Every landed file, and what the settings now ask for, in the order of landing."""
    asked = {source.key: source for source, _, _ in _requests(shelf, settings)}
    places = {_PLACES} if settings.openalex.queries else set()
    landed = {key: each for key, each in shelf.sources.items() if not each.fetched or key in {*asked, *places}}
    chosen = landed | asked
    if any(each.kind == "works" and key != SAMPLE for key, each in chosen.items()):
        chosen.pop(SAMPLE, None)  # fiction must not count among real works
    return list(chosen.values())


def collect_research(shelf: Shelf, settings: ResearchSettings, fetching: FetchSettings, today: date) -> None:
    """Fetch what is unfinished or old. A failure is left as its source's note."""
    client, fresh_after = OpenAlex(settings.openalex, fetching), str(today - timedelta(settings.refresh_days))
    for source, url, parameters in _requests(shelf, settings):
        if source.whole and not source.unfinished and (source.whole.finished_on or "") > fresh_after:
            continue
        try:
            if source.kind == "works":
                haul = _collect_works(shelf, source, client, parameters)
            else:
                shelf.add(haul := Haul(), source.kind, source.name, every_record(fetching, url, parameters))
            haul.finished_on = str(today)
            source.whole, source.unfinished, source.note = haul, None, None
        except InputError as error:
            source.note = (
                f"{error}{f'; using what was collected on {source.whole.finished_on}' if source.whole else ''}"
            )
        shelf.save(source)
    if settings.openalex.queries:
        _locate_institutions(shelf, client, settings)
    if shelf.sources:
        shelf.keep_only(lambda source: True)


def _requests(shelf: Shelf, settings: ResearchSettings) -> Iterator[Request]:
    def request(name: str, kind: Kind, url: str, parameters: dict[str, str | None]) -> Request:
        key = digest(kind, url, repr(parameters))
        source = shelf.sources.get(key) or Source(key, name, kind, fetched=True)
        source.name = name
        return source, url, parameters

    for query in settings.openalex.queries:
        yield request(query.name, "works", "", parameters_of(query))
    bank = settings.world_bank
    if bank.indicators:
        yield request("World Bank countries", "countries", f"{bank.url.rstrip('/')}/country", {})
        years: dict[str, str | None] = {"date": f"{settings.from_year}:{settings.to_year or 2100}"}
        for code in dict.fromkeys(map(str.upper, (*bank.indicators, _POPULATION))):
            url = f"{bank.url.rstrip('/')}/country/{';'.join(bank.countries) or 'all'}/indicator/{code}"
            yield request(f"World Bank {code}", "indicators", url, years)


def _collect_works(shelf: Shelf, source: Source, client: OpenAlex, parameters: dict[str, str | None]) -> Haul:
    source.unfinished = haul = source.unfinished or Haul()
    held: list[Record] = []
    resumed_at = cursor = haul.cursor

    def checkpoint() -> None:
        shelf.add(haul, "works", source.name, held)
        haul.cursor = cursor
        held.clear()

    try:
        for page in client.pages(parameters, cursor):
            held += page.records
            cursor, haul.expected = page.next_cursor or "*", page.total
            if len(held) >= _WORKS_PER_CHECKPOINT and page.next_cursor:
                checkpoint()
                shelf.save(source)
    except OpenAlexError as error:
        if error.status == 400 and cursor == resumed_at != "*":  # the cursor has expired
            source.unfinished = None
            return _collect_works(shelf, source, client, parameters)
        checkpoint()
        raise
    checkpoint()
    # The count moves a little during a long collection, as works are merged; a list that just stops is a fault.
    if (got := haul.records + haul.refused) < 0.99 * (haul.expected or 0):
        source.unfinished = None
        raise OpenAlexError(f"OpenAlex's list ended after {got:,} of {haul.expected:,} works; retry later")
    return haul


def _locate_institutions(shelf: Shelf, client: OpenAlex, settings: ResearchSettings) -> None:
    sources = chosen_sources(shelf, settings)
    if any(source.kind == "works" and not source.whole for source in sources):
        return  # the budget goes to works first
    people = shelf.read("works", sources)["authorships"].explode().struct.field("institutions")
    named = people.explode().struct.field("institution_id").drop_nulls().unique()
    missing = sorted(set(named) - set(shelf.read("institutions", sources)["institution_id"]))
    source = shelf.sources.get(_PLACES) or Source(_PLACES, "OpenAlex institutions", "institutions", fetched=True)
    source.whole, source.note, found = source.whole or Haul(), None, []
    try:
        for records in client.institutions(missing):
            found += records
    except OpenAlexError as error:
        source.note = f"{len(missing) - len(found):,} have no city or coordinates yet: {error}"
    shelf.add(source.whole, "institutions", source.name, found)
    shelf.save(source)
