"""Each reader's editions: the one that is pending, and those that went out. Nothing here sends."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from tldr_assets.briefing.report.document import Problem
from tldr_assets.briefing.report.edition import Coverage, Edition
from tldr_assets.briefing.report.merge import merge_days
from tldr_assets.briefing.report.untold import find_untold
from tldr_assets.delivery import wording
from tldr_assets.errors import InputError, NotFoundError
from tldr_assets.project.built_days import StoredDays
from tldr_assets.project.citations import reader_named
from tldr_assets.project.folder import Project
from tldr_assets.settings.readers import Reader
from tldr_assets.stores.editions import EditionRecord, Issue, Ledger

_IN_A_FEED = 20


@dataclass(frozen=True)
class Pending:
    """The edition that would go out now, and where it would leave off."""

    edition: Edition
    awaits_approval: bool
    coverage: Coverage


def zone_of(project: Project, reader: Reader) -> ZoneInfo:
    return ZoneInfo(reader.zone) if reader.zone else project.zone


def pending_edition(project: Project, reader: str | None, *, now: datetime | None = None) -> Pending | None:
    """None if nothing has been built for the reader since their last edition."""
    who = reader_named(project, reader)
    ledger = EditionRecord(project.lake, who.name).ledger()
    return compose_pending(project, who, ledger, StoredDays(project), now or datetime.now(UTC))


def sent_editions(project: Project, reader: str | None) -> list[Issue]:
    """Latest first: each one's number, day and subject, and how it fared on each channel."""
    return _record(project, reader).ledger().issues[::-1]


def sent_edition(project: Project, reader: str | None, number: int) -> Edition:
    """As it went out, whatever has been rebuilt since."""
    record = _record(project, reader)
    if not 1 <= number <= len(record.ledger().issues):
        raise NotFoundError(f"There is no edition {number}")
    return record.edition(number)


def approve(project: Project, reader: str | None, token: str | None = None) -> Edition:
    """Let the pending edition go out as it now reads. `token` is that of the edition that the analyst looked at."""
    if not (pending := pending_edition(project, reader)):
        raise NotFoundError(f"{reader_named(project, reader).name} has no edition to approve")
    if token is not None and token != pending.edition.token:
        raise InputError("The edition has changed since it was shown; read it again before approving it")
    _record(project, reader).approve(pending.edition, datetime.now(UTC))
    return pending.edition


def atom_feed(project: Project, reader: str | None) -> bytes:
    """The reader's latest editions. A pending one is never in it."""
    from tldr_assets.delivery.atom import render_atom

    name, record = reader_named(project, reader).name, _record(project, reader)
    issues = record.ledger().issues[-_IN_A_FEED:]
    feed_uid = record.edition(1).uid if issues else ""
    return render_atom(name, feed_uid, [record.edition(issue.number) for issue in reversed(issues)])


def compose_pending(
    project: Project, reader: Reader, ledger: Ledger, days: StoredDays, now: datetime
) -> Pending | None:
    reports = (days.report(day, reader.name) for day in reversed(days.versions))
    if not (latest := next(filter(None, reports), None)):
        return None
    today, reach = now.astimezone(project.zone).date(), timedelta(project.settings.delivery.late_days)
    # Compared with the times at which items land, so it is never a given `now`.
    joined_at = datetime.now(UTC)
    coverage = ledger.coverage or Coverage(latest.day, latest.day, latest.day - reach, today, joined_at)
    parts = [
        find_untold(report, version, coverage, days, project.settings.entries)
        for day, version in days.versions.items()
        if day >= (coverage.floor if ledger.coverage else latest.day)
        and not (version and version == coverage.of(day).version)
        and (report := latest if day == latest.day else days.report(day, reader.name))
    ]
    if not (unseen := [part for part in parts if part.unseen]):
        return None

    missing = [_unbuilt(day) for day in days.unbuilt if coverage.latest <= day < today]
    report, story_days = merge_days(unseen, latest, in_full=project.settings.entries.in_full, problems=missing)
    local = now.astimezone(zone_of(project, reader)).replace(microsecond=0)
    edition = Edition(len(ledger.issues) + 1, local.date(), local, report, story_days)
    floor = max(coverage.floor, latest.day - reach)
    covered = coverage.days | {part.report.day: part.covered for part in parts}
    return Pending(
        edition,
        awaits_approval=reader.approval and not EditionRecord(project.lake, reader.name).is_approved(edition),
        coverage=replace(
            coverage,
            latest=max(latest.day, coverage.latest),
            floor=floor,
            made_on=today,
            days={day: each for day, each in covered.items() if day >= floor},
        ),
    )


def _unbuilt(day: date) -> Problem:
    return Problem(f"The items of {wording.short_date(day)}", "collected, but not built into a report yet")


def _record(project: Project, reader: str | None) -> EditionRecord:
    return EditionRecord(project.lake, reader_named(project, reader).name)
