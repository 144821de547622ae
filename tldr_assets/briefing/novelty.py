"""What an article says that a reader has not been told."""

from collections.abc import Iterator, Sequence

from tldr_assets.briefing.summaries import Quotable
from tldr_assets.briefing.wording import stems_of


def new_sentences(article: Quotable, told: Sequence[Quotable]) -> Iterator[str]:
    known = frozenset().union(*(stems_of(f"{earlier.title} {earlier.text}") for earlier in told))
    return (sentence for sentence in article.sentences if stems_of(sentence) - known)
