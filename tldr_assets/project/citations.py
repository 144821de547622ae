"""Finding the article, reader or request that a person names."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date

import polars as pl

from tldr_assets.errors import NotFoundError
from tldr_assets.project.folder import Project
from tldr_assets.settings.readers import Reader
from tldr_assets.sources.identity import canonical_url
from tldr_assets.tables.intake import CONTENT

NAMING_COLUMNS = ("content_id", "external_id", "url", "title")


def plain(text: str) -> str:
    return " ".join(text.replace("’", "'").casefold().split())


def articles_named(citations: Iterable[str], content: pl.DataFrame) -> dict[str, list[str]]:
    """For each citation, the `content_id`s of the articles with that id or, failing that, link or title."""
    by_id, by_link, by_title = (defaultdict[str, list[str]](list) for _ in range(3))
    for content_id, external_id, url, title in content.select(NAMING_COLUMNS).iter_rows():
        for index, key in ((by_id, content_id), (by_link, canonical_url(url)), (by_title, plain(title))):
            index[key].append(content_id)
        if external_id != content_id:
            by_id[external_id].append(content_id)
    found = {
        citation: by_id.get(citation) or by_link.get(canonical_url(citation)) or by_title.get(plain(citation))
        for citation in citations
        if citation.strip()
    }
    return {citation: content_ids for citation, content_ids in found.items() if content_ids}


def find_articles(
    project: Project, wanted: Collection[tuple[str, date, date]]
) -> dict[tuple[str, date, date], tuple[date, list[str]]]:
    """For each citation with its first and last possible day, the latest day that has it, and the articles there."""
    store, found = project.store(CONTENT.role), {}
    for day in sorted(store.fingerprints(CONTENT), reverse=True):
        if asked := [one for one in wanted if one not in found and one[1] <= day <= one[2]]:
            named = articles_named((one[0] for one in asked), store.read(CONTENT, [day], NAMING_COLUMNS))
            found.update({one: (day, named[one[0]]) for one in asked if one[0] in named})
    return found


def reader_named(project: Project, name: str | None) -> Reader:
    readers = {reader.name: reader for reader in project.roster.readers}
    return readers[choose(name, readers, "reader")]


def choose(given: str | None, names: Collection[str], what: str) -> str:
    """The name that was meant, whatever its letter case. With none given, the only one there is."""
    if given and given in names:
        return given
    fitting = [name for name in names if not given or plain(name) == plain(given)]
    if len(fitting) == 1:
        return fitting[0]
    listed = ", ".join(list(names)[:10]) + (", …" if len(names) > 10 else "") or "none"
    raise NotFoundError(f"There is no {what} “{given}” (there are: {listed})" if given else f"Name a {what}: {listed}")
