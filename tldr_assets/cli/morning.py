"""What `run` does: collect, choose days, have Dagster build them, and give an account."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date

import click

from tldr_assets.cli.gathering import collect_and_tell
from tldr_assets.cli.terminal import count, printable, progress_bar, short_path, warn
from tldr_assets.cli.upkeep import tidy_up
from tldr_assets.errors import StoreError, TldrError
from tldr_assets.project.build import Build
from tldr_assets.project.collecting import has_live_sources
from tldr_assets.project.folder import Project
from tldr_assets.project.head_start import head_start
from tldr_assets.project.lineage import RECIPES
from tldr_assets.project.plan import MAP_TABLES, REFIT_TAG, Work, cut_into_runs, find_stale, latest_first, map_is_due
from tldr_assets.project.reading import day_range
from tldr_assets.project.written import writing_failures
from tldr_assets.sources.devices import choose_device
from tldr_assets.tables.features import EMBEDDINGS
from tldr_assets.tables.intake import RAW_CONTENT
from tldr_assets.tables.map import MAP_MODEL, UMAP_COORDS
from tldr_assets.tables.report import REPORT

_READERS_SHOWN = 10


def collect_and_build(
    project: Project, start: str | None = None, end: str | None = None, *, refit_map: bool = False
) -> None:
    first, last = day_range(start, end)
    collect_and_tell(project)
    choose_device(project.settings.device)  # a missing GPU is told at once, not by a failed step
    with project.lock("build", on_wait=lambda: click.echo("Waiting for another run to finish.", err=True)):
        tidy_up(project)
        build = Build(project)
        if start or end:
            days = [day for day in {*build.landed, *build.days_with_input(RAW_CONTENT)} if first <= day <= last]
            build.apply_requests_to(days)
            work: Work = {day: RECIPES.keys() - {MAP_MODEL.name} for day in days}
        else:
            work = find_stale(build)

        corpus = {*build.days_with_input(EMBEDDINGS), *work} & build.landed.keys()
        fit_map = bool(build.items_on(corpus)) and (refit_map or map_is_due(build, corpus))
        put_off = MAP_TABLES if fit_map else frozenset()  # reports never wait for a fit
        own_steps = [name for name in build.recipes if name not in RECIPES]
        own_steps_are_due = any(name in tables for tables in work.values() for name in own_steps)
        put_off |= frozenset(own_steps)  # nor for a user's step
        work = rest = _without(work, put_off)
        if not (start or end) and has_live_sources(project.settings) and (latest := latest_first(work, build)):
            _execute(build, latest, "Building")
            _give_account(Build(project), latest, dated=False)
            click.echo("Now building the days of older posts. You can stop this; the next run carries on.")
            rest = _without(find_stale(build := Build(project)), put_off)
        _execute(build, rest, "Building")
        if any(work.values()) or not own_steps_are_due:
            _give_account(Build(project), work, dated=bool(start or end))
        if fit_map:
            _fit_map(project)
        if own_steps:
            _run_own_steps(project, own_steps, list(work) if start or end else None)
        if project.settings.search.url:
            _update_search_index(project)

    if project.roster.faults:
        warn("These readers were left as they last stood:", project.roster.faults)
        raise SystemExit(1)


def _without(work: Work, left_out: frozenset[str]) -> Work:
    return {day: set(tables) - left_out for day, tables in work.items()}


def _execute(build: Build, work: Work, label: str, tags: Mapping[str, str] | None = None) -> None:
    if not (runs := list(cut_into_runs(work, build))):
        return
    with progress_bar(label, total=sum(len(run.tables) for run in runs)) as advance, head_start(build, runs[0]):
        from tldr_assets.pipeline.runner import open_runner  # a run with nothing to do never imports Dagster

        with open_runner(build.project, on_written=advance) as runner:
            for run in runs:
                runner.execute(run, tags)


def _fit_map(project: Project) -> None:
    click.echo("Fitting the map. The first time, this can take a minute.")
    build = Build(project)
    days = build.current_days(EMBEDDINGS)
    _execute(build, {day: [MAP_MODEL.name] for day in days[-1:]}, "Fitting the map", {REFIT_TAG: "true"})
    _execute(build, {day: [UMAP_COORDS.name] for day in days}, "Placing articles")


def _run_own_steps(project: Project, names: Sequence[str], days: Collection[date] | None) -> None:
    """On the days given, else on their stale ones. Each has runs of its own, so that it fails alone."""
    build, failed = Build(project), dict[str, str]()
    stale: Work = find_stale(build) if days is None else dict.fromkeys(days, names)
    for name in names:
        if not (work := {day: [name] for day, tables in stale.items() if name in tables}):
            continue
        if awaited := [table.name for table in build.recipes[name].upstream if table.name in failed]:
            failed[name] = f"{name} waits for {awaited[0]}"
            continue
        for run in cut_into_runs(work, build):
            try:
                _execute(build, {day: work[day] for day in work if run.first <= day <= run.last}, f"Running {name}")
            except TldrError as error:
                failed.setdefault(name, str(error))
        if name not in failed:
            click.echo(f"Built {name} for {count(len(work), 'day')}.")
    if failed:
        warn("These steps of yours did not finish; the next run tries again:", list(failed.values()))


def _update_search_index(project: Project) -> None:
    from tldr_assets.project.opensearch import update_article_index

    try:
        update_article_index(project)
    except StoreError as error:
        warn("The search index was not updated; the next run tries again:", [error])


def _give_account(build: Build, work: Work, *, dated: bool) -> None:
    days = sorted(day for day, tables in work.items() if REPORT.name in tables and day in build.landed)
    if days:
        _announce_reports(build, days)
        if causes := writing_failures(build, days):
            warn("Some entries quote instead of having a written summary; the next run tries again:", causes)
    elif any(work.values()):
        click.echo(f"Brought {count(len(work), 'day')} up to date; no report changed.")
    elif not build.landed:
        inbox = f"{short_path(str(build.project.data))}/inbox"
        click.echo(f"Nothing to build: there is no input yet. Put files in {inbox}, or `tldr-assets add` a feed.")
    elif dated:
        click.echo(f"Nothing to build on those days: input runs from {min(build.landed)} to {max(build.landed)}.")
    else:
        latest = short_path(build.project.reports.location(max(build.landed)))
        click.echo(f"Everything is up to date. The latest reports are in {latest}")


def _announce_reports(build: Build, days: Collection[date]) -> None:
    first, last = min(days), max(days)
    reports = build.project.read(REPORT, [last], ["reader", "file_stem", "entries"])
    span = f"{count(len(days), 'day')}, {first} to {last}" if first != last else str(last)
    if reports.is_empty():
        click.echo(f"Built {span}, but no reports: readers.yaml has no reader with a request.")
        return
    click.echo(f"Built {span}. The reports for {last}:")
    shown = reports.head(_READERS_SHOWN)
    width = max(map(len, shown["reader"]))
    for reader, stem, entries in shown.iter_rows():
        location = short_path(build.project.reports.location(last, f"{stem}.html"))
        click.echo(f"  {printable(reader):<{width}}  {count(entries, 'story', 'stories'):>11}  {location}")
    if reports.height > shown.height:
        click.echo(
            f"  and {reports.height - shown.height:,} more in {short_path(build.project.reports.location(last))}"
        )
    if len({build.request_versions.version_on(day) for day in build.landed}) > 1 and len(days) == 1:
        click.echo("Earlier days keep the requests that they had; `run --from DAY` gives them today's.")
