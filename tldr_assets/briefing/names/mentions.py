"""The `mentions` table: known names first, then whatever else the finder sees."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

import polars as pl

from tldr_assets.briefing.names.finder import find_names
from tldr_assets.briefing.names.known import KnownNames
from tldr_assets.tables.names import MENTIONS

Finder = Callable[[str, str, Mapping[str, str]], dict[str, tuple[str, int]]]


def find_mentions(content: pl.DataFrame, reference: pl.DataFrame, find: Finder = find_names) -> pl.DataFrame:
    """One row per name in each article, which depends on that article and the reference alone."""
    known_names = KnownNames(reference)
    articles = content.select("day", "content_id", pl.col("title", "text").fill_null(""))
    rows = [
        (at, *mention)
        for at, (title, text) in enumerate(articles.select("title", "text").iter_rows())
        for mention in _mentions(title, text, known_names, find)
    ]
    columns = MENTIONS.empty().drop("day", "content_id").with_row_index("at").schema
    found = pl.DataFrame(rows, schema=columns, orient="row")
    return MENTIONS.conform(found.join(articles.select("day", "content_id").with_row_index("at"), on="at"))


def known_names_in(texts: Sequence[str], reference: pl.DataFrame) -> list[list[str]]:
    """The reference ids that each request names, in order of appearance. Requests may be typed in lower case."""
    known_names = KnownNames(reference)
    return [known_names.in_request(text) for text in texts]


def _mentions(
    title: str, text: str, known_names: KnownNames, find: Finder
) -> Iterator[tuple[str, str, int, str | None]]:
    known = known_names.in_article(title, text)
    found = find(title, text, {name: mention.type for name, mention in known.items()})
    for name, mention in known.items():
        yield name, mention.type, mention.occurrences, mention.reference_id
        if name in found:
            continue
        # The finder cut this name up, as it would `Harlow and Finch`, and the pieces aren't names.
        words = name.split()
        for start, end in combinations(range(len(words) + 1), 2):
            if (piece := " ".join(words[start:end])) in found:
                kind, count = found[piece]
                found[piece] = kind, count - mention.occurrences
    for name, (kind, count) in found.items():
        if name not in known and count > 0:
            yield name, kind, count, None
