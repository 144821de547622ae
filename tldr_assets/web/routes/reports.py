"""Reports, and the archive of them."""

from calendar import Calendar
from dataclasses import dataclass
from datetime import date
from typing import Any

from fastapi import APIRouter, Request, Response

from tldr_assets.briefing.report.document import Report
from tldr_assets.errors import NotFoundError
from tldr_assets.project.editions import sent_editions
from tldr_assets.project.finding import read_day
from tldr_assets.tables.report import REPORT
from tldr_assets.web.rendering import page
from tldr_assets.web.routes.curation import dropped_on, standing_ratings
from tldr_assets.web.visit import ForReader, Visitor

api, pages = APIRouter(tags=["Reports"]), APIRouter()


@dataclass(frozen=True)
class ReportDay:
    day: date
    entries: int


@api.get("/readers")
def list_readers(visit: Visitor) -> list[str]:
    """The readers whose requests and reports you may see."""
    return [reader.name for reader in visit.readers]


@api.get("/reports")
def list_reports(visit: Visitor, reader: ForReader) -> list[ReportDay]:
    """The days with a report, oldest first, and how many stories each tells."""
    days = visit.site.whole(REPORT, "day", "reader", "entries").filter(reader=reader.name)
    return [ReportDay(*row) for row in days.drop("reader").rows()]


@api.get("/reports/{day}")
def get_report(visit: Visitor, reader: ForReader, day: date) -> Report:
    """A day's report."""
    for document in read_day(visit.project, REPORT, day, "reader", "document").filter(reader=reader.name)["document"]:
        return Report.from_json(document)
    raise NotFoundError(f"{reader.name} has no report for {day}")


@pages.get("/reports")
def archive_page(request: Request, visit: Visitor, reader: ForReader, year: int | None = None) -> Response:
    entries = {each.day: each.entries for each in list_reports(visit, reader)}
    years = sorted({day.year for day in entries}, reverse=True)
    year = year if year in years else max(years, default=None)
    firsts = sorted({day.replace(day=1) for day in entries if day.year == year}, reverse=True)
    months = {first: Calendar().monthdatescalendar(first.year, first.month) for first in firsts}
    issues = sent_editions(visit.project, reader.name)
    return page(request, "archive.html", issues=issues, entries=entries, months=months, years=years, year=year)


@pages.get("/reports/{day}")
def report_page(request: Request, visit: Visitor, reader: ForReader, day: date) -> Response:
    report, days = get_report(visit, reader, day), [each.day for each in list_reports(visit, reader)]
    around: dict[str, Any] = {
        "before": max((each for each in days if each < day), default=None),
        "after": min((each for each in days if each > day), default=None),
    }
    ratings, dropped = standing_ratings(visit, reader), dropped_on(visit, reader, day, day)
    return page(request, "report.html", report=report, ratings=ratings, dropped=dropped, **around)
