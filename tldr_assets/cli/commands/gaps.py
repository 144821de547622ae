"""The command that ranks missing articles."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tldr_assets.cli.options import home_option, open_project
from tldr_assets.cli.terminal import count, printable, progress_bar

if TYPE_CHECKING:
    from tldr_assets.project.folder import Project
    from tldr_assets.project.gaps.recommender import Recommendations
    from tldr_assets.settings.gaps import Pair


@click.command()
@click.argument("source")
@click.argument("target")
@click.option("--sitelinks", metavar="FILE", help="Wikidata's JSON or wb_items_per_site dump: a path, s3:// or URL.")
@click.option("--pageviews", metavar="FILE", multiple=True, help="A monthly or hourly dump, or a folder; repeatable.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write the whole ranking there, as TSV.")
@click.option("--reader", metavar="NAME", help="Only what suits this reader's requests.")
@click.option("--limit", type=click.IntRange(0), default=20, show_default=True, help="How many to print.")
@home_option
def gaps(
    source: str,
    target: str,
    sitelinks: str | None,
    pageviews: tuple[str, ...],
    out: Path | None,
    reader: str | None,
    limit: int,
) -> None:
    """Rank the articles that the SOURCE Wikipedia has and TARGET lacks, such as `gaps en sw`.

    Given dumps, it builds and releases the ranking first. A new pair is built from the dumps that were read last.
    """
    from tldr_assets.gaps.example import EXAMPLE_DAY
    from tldr_assets.project.citations import reader_named
    from tldr_assets.project.gaps.recommender import write_tsv
    from tldr_assets.settings.gaps import Pair, language_code

    project, source, target = open_project(), language_code(source), language_code(target)
    if source == target:
        raise click.UsageError(f"SOURCE and TARGET are both {source}")
    chosen = reader_named(project, reader) if reader else None
    # Left unchecked, since the answer to an unknown language lists the known ones.
    pair = Pair.model_construct(source=source, target=target)

    found = _recommendations(project, pair, sitelinks and _place(sitelinks), [*map(_place, pageviews)])
    ranking, facts = found.ranking(source, target), found.pairs.filter(source=source, target=target).row(0, named=True)
    articles = ranking.for_reader(chosen, project.encoder) if chosen else ranking.by_rank
    click.secho(f"{target} lacks {count(facts['missing'], 'article')} that {source} has", bold=True)
    origin = "A made-up example" if facts["dump_date"] == EXAMPLE_DAY else f"Dumps of {facts['dump_date']}"
    click.echo(f"{origin}; Spearman {facts['spearman']:.2f} on held-out articles that both have.")
    for row in articles.head(limit).iter_rows(named=True):
        why = f"  ({row['request']})" if reader else ""
        click.echo(printable(f"  {row['normalized_rank']:.3f}  Q{row['wikidata_id']:<10} {row['title']}{why}"))
    if out:
        write_tsv(articles, out)
        click.echo(f"Wrote {count(articles.height, 'row')} to {out}")


def _place(location: str) -> str:
    """A path that is typed is taken from the current folder, not the project's."""
    return location if "://" in location else str(Path(location).expanduser().absolute())


def _recommendations(
    project: "Project", pair: "Pair", sitelinks: str | None, pageviews: list[str]
) -> "Recommendations":
    from tldr_assets.project.gaps.dumps import Dumps, find_dumps
    from tldr_assets.project.gaps.recommender import Recommendations, Recommender
    from tldr_assets.project.gaps.work import days_read
    from tldr_assets.project.releases import open_releases
    from tldr_assets.tables.gaps import GAPS

    releases = open_releases(project)
    dumps: Dumps | date
    if sitelinks or pageviews:
        dumps = find_dumps(project, sitelinks, pageviews)
    else:
        live = releases.live(GAPS)
        if live and (found := Recommendations(releases, live)).has(pair.source, pair.target):
            return found
        # Building from a later date's dumps would undo a rollback.
        if days := [day for day in days_read(project) if not live or day == live.day]:
            dumps = days[-1]
        elif project.settings.gaps.sitelinks:
            dumps = find_dumps(project)
        else:
            return Recommender(project).answer(lambda found: found)
    from tldr_assets.pipeline.gaps import build_pair

    with progress_bar(f"Ranking {pair}"):
        build_pair(project, pair, dumps)
    manifest = releases.manifest(GAPS)
    version = manifest.of_day(dumps if isinstance(dumps, date) else dumps.day)
    assert version
    if version != manifest.live:
        click.secho(
            f"The version of {manifest.live_day} is later, and stays live. To serve this one: "
            f"tldr-assets releases rollback gaps --to {version.day}",
            fg="yellow",
            err=True,
        )
    return Recommendations(releases, version)
