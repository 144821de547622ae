"""Sending the editions that are due, and those that failed before."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from tldr_assets.delivery import wording
from tldr_assets.delivery.message import subject
from tldr_assets.discover import discover
from tldr_assets.errors import TldrError
from tldr_assets.project import channels
from tldr_assets.project.built_days import StoredDays
from tldr_assets.project.channels.channel import Channel, Send
from tldr_assets.project.citations import reader_named
from tldr_assets.project.editions import Pending, compose_pending, zone_of
from tldr_assets.project.folder import Project
from tldr_assets.project.timetable import due_day, next_due
from tldr_assets.settings.readers import Reader
from tldr_assets.stores.editions import EditionRecord, Issue, Ledger, Sending

_BETWEEN_SCHEDULED_TRIES = timedelta(minutes=15)


@dataclass(frozen=True)
class Outcome:
    """What became of one edition on one channel, or why a reader got none."""

    reader: str
    status: Literal["sent", "would send", "failed", "waiting"]
    detail: str
    channel: str = ""

    def __str__(self) -> str:
        return f"{self.reader}: {self.status}{f' by {self.channel}' if self.channel else ''}: {self.detail}"


def deliver(
    project: Project,
    readers: Sequence[str] = (),
    *,
    now: datetime | None = None,
    at_once: bool = False,
    dry_run: bool = False,
    on_wait: Callable[[], object] = lambda: None,
) -> list[Outcome]:
    """`at_once` disregards readers' days and hours, but not approval. One reader's fault stops no other's edition."""
    chosen = list({each.name: each for each in (reader_named(project, name) for name in readers)}.values())
    outcomes = [] if readers else [Outcome("A reader", "failed", fault) for fault in project.roster.faults]
    chosen = chosen or project.roster.readers
    with ExitStack() as stack:
        if not dry_run:
            stack.enter_context(project.lock("deliver", on_wait))
        delivery = _Delivery(project, stack, now or datetime.now(UTC), dry_run=dry_run)
        with ExitStack() as composing:
            # A build under way is waited for, so that no edition is half a morning's.
            if not dry_run and (at_once or any(map(delivery.may_be_due, chosen))):
                composing.enter_context(project.lock("build", on_wait))
            for reader in chosen:
                outcomes += _contained(reader, delivery.make_edition(reader, at_once=at_once))
        for reader in chosen:
            outcomes += _contained(reader, delivery.send_unsent(reader))
    return sorted(dict.fromkeys(outcomes), key=lambda outcome: outcome.reader)


def has_work(project: Project, now: datetime) -> bool:
    """Whether a scheduled delivery would send anything, or has a fault to show."""
    delivery = _Delivery(project, ExitStack(), now, dry_run=True)
    for reader in project.roster.readers:
        try:
            issues = EditionRecord(project.lake, reader.name).ledger().issues
            tries = (sending.tried_at for _, _, sending in delivery.unsent(reader, issues))
            if any(not tried or now - tried >= _BETWEEN_SCHEDULED_TRIES for tried in tries):
                return True
            if any(outcome.status != "waiting" for outcome in delivery.make_edition(reader, at_once=False)):
                return True
        except TldrError:
            return True
    return False


def _contained(reader: Reader, outcomes: Iterator[Outcome]) -> Iterator[Outcome]:
    try:
        yield from outcomes
    except TldrError as error:
        yield Outcome(reader.name, "failed", str(error))


class _Delivery:
    """An edition is recorded first and sent afterwards, so a channel that fails later sends the very same one."""

    def __init__(self, project: Project, stack: ExitStack, now: datetime, *, dry_run: bool) -> None:
        self._project, self._stack, self._now, self._dry_run = project, stack, now, dry_run
        self._days = StoredDays(project)
        self._channels = discover(channels.__name__, Channel)
        self._opened: dict[str, Send | TldrError] = {}

    def may_be_due(self, reader: Reader) -> bool:
        try:
            issues = EditionRecord(self._project.lake, reader.name).ledger().issues
        except TldrError:  # named when the reader's turn comes
            return False
        return bool(due_day(reader, zone_of(self._project, reader), issues[-1].day if issues else None, self._now))

    def make_edition(self, reader: Reader, *, at_once: bool) -> Iterator[Outcome]:
        record = EditionRecord(self._project.lake, reader.name)
        ledger, names = record.ledger(), [channel.name for channel in self._serving(reader)]
        pending = self._due(reader, ledger, at_once=at_once) if names else "no channel is set up for them"
        if isinstance(pending, str):
            yield Outcome(reader.name, "waiting", pending)
            return
        edition = pending.edition
        issue = Issue(edition.number, edition.day, subject(edition.report), {name: Sending() for name in names})
        if self._dry_run:
            yield from (Outcome(reader.name, "would send", _named(issue), name) for name in names)
        else:
            record.save(Ledger([*ledger.issues, issue], pending.coverage), edition)

    def unsent(self, reader: Reader, issues: Sequence[Issue]) -> Iterator[tuple[Issue, Channel, Sending]]:
        """Oldest first, on the channels that the reader had then and still has."""
        serving = self._serving(reader)
        for issue in issues:
            for channel in serving:
                if (sending := issue.channels.get(channel.name)) and not sending.sent_at:
                    yield issue, channel, sending

    def send_unsent(self, reader: Reader) -> Iterator[Outcome]:
        record = EditionRecord(self._project.lake, reader.name)
        ledger = record.ledger()
        for issue, channel, sending in self.unsent(reader, ledger.issues):
            if self._dry_run:
                yield Outcome(reader.name, "would send", _named(issue), channel.name)
                continue
            sending.tried_at = self._now
            try:
                self._open(channel)(reader, record.edition(issue.number))
            except TldrError as error:
                sending.fault = str(error)
                yield Outcome(
                    reader.name, "failed", f"edition {issue.number} will be tried again. {error}", channel.name
                )
            else:
                sending.sent_at, sending.fault = self._now, ""
                yield Outcome(reader.name, "sent", _named(issue), channel.name)
            record.save(ledger)

    def _due(self, reader: Reader, ledger: Ledger, *, at_once: bool) -> Pending | str:
        """The edition to make now, or why there is none."""
        zone, last = zone_of(self._project, reader), ledger.issues[-1].day if ledger.issues else None
        day = due_day(reader, zone, last, self._now)
        if not (day or at_once):
            if not (when := next_due(reader, zone, last, self._now)):
                return "they have no `days`"
            return f"the next edition is due on {wording.long_date(when.date())} at {when:%H:%M} {zone.key}"
        if not (pending := compose_pending(self._project, reader, ledger, self._days, self._now)):
            return f"nothing has been built for them {'since their last edition' if last else 'yet'}"
        if pending.awaits_approval:
            return f"edition {pending.edition.number} needs approval; see `tldr-assets approve`"
        return replace(pending, edition=replace(pending.edition, day=day or pending.edition.day))

    def _serving(self, reader: Reader) -> list[Channel]:
        return [channel for channel in self._channels if channel.serves(self._project.settings, reader)]

    def _open(self, channel: Channel) -> Send:
        if channel.name not in self._opened:
            try:
                self._opened[channel.name] = self._stack.enter_context(channel.open(self._project))
            except TldrError as error:
                self._opened[channel.name] = error
        if isinstance(opened := self._opened[channel.name], TldrError):
            raise opened
        return opened


def _named(issue: Issue) -> str:
    return f"edition {issue.number}, “{issue.subject}”"
