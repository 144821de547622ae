"""Commands that rate, measure and try out what readers are shown."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tldr_assets.cli.options import day_option, from_option, home_option, open_project, reader_option, to_option
from tldr_assets.cli.terminal import count, printable, warn

if TYPE_CHECKING:
    from tldr_assets.project.backtest import TriedEntry
    from tldr_assets.project.feedback import Added
    from tldr_assets.sources.records import Refusal

_ENTRIES_SHOWN = 20
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("article", required=False)
@click.argument("rating", nargs=-1)
@click.option("--file", type=_FILE, help="A file of ratings, in place of ARTICLE and RATING.")
@reader_option
@click.option("--request", help="The request's title.  [default: the one that the article matched best]")
@day_option
@home_option
def rate(
    article: str | None,
    rating: tuple[str, ...],
    file: Path | None,
    reader: str | None,
    request: str | None,
    day: str | None,
) -> None:
    """Rate an article: useful, not-relevant, already-knew or click.

    ARTICLE is its link, its id, or all or part of its title. Reports learn from it from tomorrow on.
    """
    from tldr_assets.project import feedback
    from tldr_assets.project.finding import find_article
    from tldr_assets.project.judgement_files import add_feedback_file, kind_named

    if file and not (article or request or day):
        added, refusals = add_feedback_file(open_project(), file, reader)
        _account_for(added, refusals, "rating")
        raise SystemExit(bool(refusals))
    if file or not (article and rating):
        raise click.UsageError("Give ARTICLE and RATING, or --file with at most --reader.")
    project, kind = open_project(), kind_named(" ".join(rating))
    found = find_article(project, article, day)
    is_new = feedback.rate(project, found.content_id, kind, reader=reader, request=request, day=found.day)
    what = f"“{printable(found.headline)}” ({found.day}): {kind.replace('_', ' ')}."
    click.echo(f"Recorded {what} It counts from tomorrow's report on." if is_new else f"Already on record: {what}")


@click.command()
@click.argument("keys", type=_FILE, required=False)
@from_option
@to_option
@home_option
def evaluate(keys: Path | None, start: str | None, end: str | None) -> None:
    """Measure the stored reports against the evaluation keys, first adding those in the file KEYS."""
    from tldr_assets.project import evaluation
    from tldr_assets.project.judgement_files import add_keys_file
    from tldr_assets.tables.evaluation import COUNTS, MEASURES

    project, refusals = open_project(), list["Refusal"]()
    if keys:
        added, refusals = add_keys_file(project, keys)
        _account_for(added, refusals, "key")
    result = evaluation.evaluate(project, start, end)
    if result.unused and not (start or end):
        unused = [f"{key['request']}: {key['article']}" for key in result.unused]
        warn(f"No built day has both the request and the article of {count(len(unused), 'key')}:", unused)
    if result.days.is_empty():
        raise click.ClickException(
            "No key names an article of a built day. Give a file with the columns request and url, title or id."
        )
    rows = [(f"{row['reader']}: {row['request']}", row) for row in result.requests.iter_rows(named=True)]
    lines = [["", *COUNTS, *MEASURES]]
    for name, row in [*rows, (f"Mean of requests, {count(result.days['day'].n_unique(), 'day')}", result.overall)]:
        measures = ("-" if row.get(measure) is None else f"{row[measure]:.3f}" for measure in MEASURES)
        lines.append([printable(name), *(str(row.get(column, "")) for column in COUNTS), *measures])
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        click.echo("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]))
    raise SystemExit(bool(refusals))


@click.command()
@click.argument("text", required=False)
@reader_option
@click.option("--request", "title", help="The title of the request to replace, or of the new one.")
@click.option("--require", multiple=True, metavar="TERM", help="Replaces the request's required terms.")
@click.option("--exclude", multiple=True, metavar="TERM", help="Replaces its excluded terms.")
@click.option("--all", "show_all", is_flag=True, help=f"List every entry, not the latest {_ENTRIES_SHOWN}.")
@from_option
@to_option
@home_option
def backtest(
    text: str | None,
    reader: str | None,
    title: str | None,
    require: tuple[str, ...],
    exclude: tuple[str, ...],
    show_all: bool,
    start: str | None,
    end: str | None,
) -> None:
    """Try a new or edited request on the last 30 built days, changing nothing.

    What isn't given is taken from the request of that title in readers.yaml.
    """
    from tldr_assets.project import backtest as trying
    from tldr_assets.project.citations import choose, plain
    from tldr_assets.settings.readers import Request

    text, title = (text or "").strip(), (title or "").strip()
    if not (text or title):
        raise click.UsageError("Give the request's TEXT, or the title of one with --request.")
    project = open_project()
    readers = {one.name: one for one in project.roster.readers}
    askers = {name: one for name in readers for one in readers[name].requests if plain(one.title) == plain(title)}
    reader = choose(reader, readers if reader else askers or readers, "reader")
    if not text and reader not in askers:
        choose(title, [one.title for one in readers[reader].requests], f"request of {reader}'s")
    given = {"title": title, "text": text, "require": require, "exclude": exclude}
    standing = askers[reader].model_dump() if reader in askers else {}
    edits = {name: value for name, value in given.items() if value}
    edits |= {name: list(filter(str.strip, given[name])) for name in ("require", "exclude") if given[name]}
    result = trying.backtest(project, Request.model_validate(standing | edits), reader=reader, start=start, end=end)

    click.echo(
        printable(f"{'A new request' if result.is_new else 'The request'} “{result.request.title}” for {reader}, ")
        + f"{result.days[0]} to {result.days[-1]} ({count(len(result.days), 'day')}): "
        f"{len(result.gained):,} gained, {len(result.lost):,} lost, {len(result.kept):,} kept."
    )
    for heading, entries in (("Gained", result.gained), ("Lost", result.lost)):
        _list(heading, entries, len(entries) if show_all else _ENTRIES_SHOWN)


def _list(heading: str, entries: Sequence["TriedEntry"], most: int) -> None:
    if not entries:
        return
    click.secho(f"\n{heading}", bold=True)
    if len(entries) > most:
        click.echo(f"  ({len(entries) - most:,} earlier; --all lists them)")
    for entry in entries[-most:]:
        click.echo(f"  {entry.day}  {printable(entry.headline)}")
        click.secho(f"              {printable(entry.why)}", dim=True)


def _account_for(added: "Added", refusals: list["Refusal"], noun: str) -> None:
    click.echo(f"Added {count(added.new, noun)}" + (f"; {added.known:,} already on record." if added.known else "."))
    if refusals:
        warn(f"Refused {len(refusals):,}:", refusals)
