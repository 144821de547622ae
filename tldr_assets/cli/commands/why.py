"""Commands that account for what a reader was told."""

import click

from tldr_assets.cli.options import day_option, home_option, open_project, reader_option
from tldr_assets.cli.terminal import count, printable

_SHOWN = 5


@click.command()
@click.argument("article")
@reader_option
@day_option
@click.option("--json", "as_json", is_flag=True, help="Print the facts as JSON.")
@home_option
def why(article: str, reader: str | None, day: str | None, as_json: bool) -> None:
    """Say why a reader did or didn't see an article.

    ARTICLE is a link, an id, or all or part of a title.
    """
    import orjson

    from tldr_assets.project.why import explain
    from tldr_assets.project.why_wording import in_words

    found = explain(open_project(), article, reader=reader, day=day, most=_SHOWN)
    if as_json:
        click.echo(orjson.dumps(found, option=orjson.OPT_INDENT_2))
        return
    for at, explanation in enumerate(found):
        click.echo("\n" * bool(at), nl=False)
        if about := explanation.article:
            click.secho(printable(f"{about.day}  {about.headline} ({about.source})"), bold=True)
        for line in in_words(explanation):
            click.echo(f"{'  ' if about else ''}{printable(line)}")
    if len(found) == _SHOWN:
        click.echo(f"\nOnly the latest {_SHOWN} are shown. Give more of the title, or --day.")


@click.command()
@click.argument("article")
@reader_option
@day_option
@home_option
def timeline(article: str, reader: str | None, day: str | None) -> None:
    """Show how an article's story ran from day to day, and what a reader was told."""
    from tldr_assets.project import timeline as timelines
    from tldr_assets.project.citations import reader_named
    from tldr_assets.project.finding import find_article, story_of

    project = open_project()
    reader = reader_named(project, reader).name if reader or len(project.roster.readers) == 1 else None
    found = find_article(project, article, day)
    for moment in timelines.timeline(project, found.day, story_of(project, found)[0], reader=reader):
        status = f"{(moment.status or '').upper():<8}" if reader else ""
        headline = f"{moment.articles[0].headline} ({count(len(moment.articles), 'article')})"
        click.echo(printable(f"{moment.day}  {status}{headline}"))
        if moment.summary:
            click.echo(f"{'':<20}{printable(moment.summary)}")
