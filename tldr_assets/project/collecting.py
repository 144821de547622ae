"""Landing what a project's sources have, and recording how each fared."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from tldr_assets.project.file_sources import folders_of
from tldr_assets.project.folder import Project
from tldr_assets.settings.project import Settings
from tldr_assets.sources.collect import Collected, collect
from tldr_assets.sources.health import HealthLog
from tldr_assets.sources.lander import Lander
from tldr_assets.sources.live import Polled
from tldr_assets.stores.formats import read_document, write_document

_LAST_POLL = "state/last_poll.json"


@dataclass(frozen=True)
class LiveKind:
    """A kind of source that can't be asked for the past, and so is polled often."""

    name: str
    is_used: Callable[[Settings], bool]
    # It imports what it needs, so that only its users pay for that. A long backlog may come in batches, and then the
    # last one has the health.
    poll: Callable[[Project, datetime], Polled | Iterator[Polled]]


def _poll_feeds(project: Project, now: datetime) -> Polled:
    from tldr_assets.sources.feeds.poll import poll_feeds

    return poll_feeds(project.settings.feeds, project.settings.fetching, project.lake, project.zone, now)


def _poll_topics(project: Project, now: datetime) -> Iterator[Polled]:
    from tldr_assets.sources.topics import poll_topics

    return poll_topics(project.settings.kafka, project.settings.intake, project.lake, project.home, project.zone, now)


def _poll_openalex(project: Project, now: datetime) -> Polled:
    from tldr_assets.sources.research.recent import poll_papers

    settings = project.settings
    return poll_papers(settings.research.openalex, settings.fetching, project.lake, now.astimezone(project.zone))


# A kind that is listed here is collected by `run`, `collect` and the schedule, and shows in `source_health`.
LIVE_KINDS = (
    LiveKind("feed", lambda settings: bool(settings.feeds), _poll_feeds),
    LiveKind("kafka", lambda settings: bool(settings.kafka.topics), _poll_topics),
    LiveKind("openalex", lambda settings: any(q.daily for q in settings.research.openalex.queries), _poll_openalex),
)


def has_live_sources(settings: Settings) -> bool:
    return any(kind.is_used(settings) for kind in LIVE_KINDS)


def collect_files(project: Project) -> Collected:
    """Cheap when nothing has changed, so every run starts with it."""
    with project.lock("collect"):
        now = datetime.now(project.zone)
        intake, folders = project.settings.intake, folders_of(project)
        collected = collect(project.home, project.landing, intake, project.zone, now, folders)
        HealthLog(project.lake).record(now.date(), "folder", collected.health, live=False)
        return collected


def collect_live(project: Project, now: datetime | None = None) -> Collected:
    """Poll every live source. Files can be collected meanwhile: their lock is held only for landing."""
    collected, log = Collected(), HealthLog(project.lake)
    with project.lock("poll"):
        for kind in LIVE_KINDS:
            started = now or datetime.now(project.zone)
            given = kind.poll(project, started) if kind.is_used(project.settings) else Polled({}, [], lambda: None)
            for polled in [given] if isinstance(given, Polled) else given:
                with project.lock("collect"):
                    _land(project, polled, started, collected)
                    if polled.health or not polled.deliveries:
                        log.record(started.astimezone(project.zone).date(), kind.name, polled.health, live=True)
                polled.acknowledge()
                collected.health += polled.health
        if collected.health:
            write_document(project.lake, _LAST_POLL, {"at": (now or datetime.now(project.zone)).isoformat()})
    return collected


def poll_is_due(project: Project) -> bool:
    """Whether the schedule has missed its turn, as when the machine was asleep, or has yet to have one today."""
    if not has_live_sources(project.settings):
        return False
    if not (last := read_document(project.lake, _LAST_POLL)):
        return True
    at, now = datetime.fromisoformat(last["at"]).astimezone(project.zone), datetime.now(project.zone)
    return at.date() != now.date() or now - at > timedelta(minutes=project.settings.fetching.every_minutes)


def _land(project: Project, polled: Polled, now: datetime, collected: Collected) -> None:
    if polled.deliveries:
        lander = Lander(project.landing, now)
        for origin, entries in polled.deliveries.items():
            lander.land(origin, entries)
        lander.finish()
        collected.add(lander)
