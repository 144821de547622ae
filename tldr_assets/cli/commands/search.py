"""Commands for finding stored articles."""

import textwrap
from typing import Any

import click

from tldr_assets.cli.options import from_option, home_option, open_project, to_option
from tldr_assets.cli.terminal import count, printable


@click.command()
@click.argument("text", nargs=-1)
@click.option("--like", metavar="ID-OR-URL", help="Find more like this article, in place of TEXT.")
@from_option
@to_option
@click.option("--source", "sources", metavar="NAME", multiple=True, help="Only from this source; may be repeated.")
@click.option("--limit", "-n", type=click.IntRange(1), default=10, show_default=True, help="How many to show.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each.")
@home_option
def search(text: tuple[str, ...], start: str | None, end: str | None, as_json: bool, **options: Any) -> None:
    """Show the stored articles that best match TEXT, by meaning and by words."""
    from tldr_assets.project.search import Searcher

    searcher = Searcher(open_project())
    hits = searcher.search(" ".join(text), start=start, end=end, **options)
    if as_json:
        click.echo(hits.write_ndjson(), nl=False)
    else:
        for rank, hit in enumerate(hits.iter_rows(named=True), 1):
            _show(rank, hit)
    if hits.is_empty():
        nothing_stored = "No articles are stored for those days." if start or end else "No articles are stored yet."
        click.echo("Nothing matches." if searcher.sources(start, end) else nothing_stored, err=as_json)
    if text and (days := searcher.days_of_another_model(start, end)):
        note = f"Searched {count(len(days), 'day')} by words alone: `tldr-assets run` embeds them with the new model."
        click.secho(note, fg="yellow", err=True)


@click.command()
@click.option("--rebuild", is_flag=True, help="Build a new index even if little or nothing has changed.")
@home_option
def reindex(rebuild: bool) -> None:
    """Bring the OpenSearch or Elasticsearch index up to date."""
    from tldr_assets.project.opensearch import update_article_index

    project = open_project()
    written = update_article_index(project, rebuild=rebuild)
    click.echo(f"{project.settings.search.index} is up to date; wrote {count(written, 'article')}.")


def _show(rank: int, hit: dict[str, Any]) -> None:
    click.secho(f"{rank:2}. {printable(hit['title'] or hit['opening'])}", bold=True)
    facts = [hit["day"], hit["source"], hit["reprints"] and count(hit["reprints"], "reprint"), hit["content_id"]]
    click.secho(f"    {printable(' · '.join(str(fact) for fact in facts if fact))}", dim=True)
    opening = textwrap.wrap(printable(hit["opening"]), 96) if hit["title"] else []
    for line in filter(None, [*opening, hit["url"]]):
        click.echo(f"    {printable(line)}")
    click.echo()
