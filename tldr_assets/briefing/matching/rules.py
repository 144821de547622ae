"""A request's `require` and `exclude` terms."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tldr_assets.briefing.embed import full_text

# A character that continues a word. Scripts written without spaces have no word edges to respect.
_IN_WORD = r"[\p{L}\p{N}\p{M}--\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"


def _plain(texts: pl.Series) -> pl.Series:
    return texts.str.normalize("NFC").str.replace_all("’", "'", literal=True)


class Rules:
    """Searches the day's articles once for each term, however many requests use it."""

    def __init__(self, content: pl.DataFrame) -> None:
        self._content = content
        self._found: dict[str, NDArray[np.bool_]] = {}

    def blocked_by(self, require: list[str], exclude: list[str]) -> NDArray[np.object_]:
        """For each article, the first rule that it fails, in words; None if it passes them all."""
        reasons = np.full(self._content.height, None, object)
        for term in filter(str.strip, reversed(require)):
            reasons[~self._has(term)] = f"lacks the required “{term}”"
        for term in filter(str.strip, reversed(exclude)):
            reasons[self._has(term)] = f"has the excluded “{term}”"
        return reasons

    @cached_property
    def _texts(self) -> pl.Series:
        return _plain(self._content.select(full_text()).to_series())

    def _has(self, term: str) -> NDArray[np.bool_]:
        if term not in self._found:
            self._found[term] = self._texts.str.contains(_pattern(term)).to_numpy()
        return self._found[term]


def _pattern(term: str) -> str:
    plain = _plain(pl.Series([term.strip()])).item()
    starts_word, ends_word = pl.Series([plain[0], plain[-1]]).str.contains(_IN_WORD)
    phrase = r"\s+".join(map(pl.escape_regex, plain.split()))
    return "".join(
        (
            f"(?:^|[^{_IN_WORD}])" if starts_word else "",
            phrase if plain.isupper() else f"(?i:{phrase})",
            f"(?:$|[^{_IN_WORD}])" if ends_word else "",
        )
    )
