"""Text to stems, and stems to sparse matrices."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
import Stemmer
from numpy.typing import NDArray

from tldr_assets.briefing.embed import full_text

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Scripts written without spaces are split into single characters.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_LETTER = rf"[\p{{L}}\p{{M}}--{_UNSPACED}]"
# A word parts from its number, so COVID19 is COVID-19. A code such as G7 or H5N1 stays whole.
WORD = rf"[{_UNSPACED}]|{_LETTER}{{3,}}|[{_LETTER}\p{{N}}]+"

_STOP_WORDS = """
    a about after again all also am an and any are as at be because been before being between both but by can could
    d did do does doing during each few for from further had has have having he her here hers him his how i if in
    into is it its just ll m me more most my no nor not now of on once only or other our out over own re s said same
    say says she should so some such t than that the their them then there these they this those through to too
    under until up ve very was we were what when where which while who whom why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# They turn a place into its people: Iraqi, Iranian, Kenyan, Sudanese.
_PEOPLES_ENDINGS = ("i", "ian", "n", "ese")
_SHORTEST_NAME = 4
# Each word is a row until it has been counted, which takes many times the text's memory.
_TEXTS_AT_ONCE = 2000


def forms_of(written: str, term: str) -> list[str]:
    """The stems that count as a word: its own and, if it may be a name, those of the place or its people."""
    if not written[0].isupper():
        return [term]
    word = written.lower()
    roots = {term, *(word.removesuffix(ending) for ending in _PEOPLES_ENDINGS if ending != "n" or word.endswith("an"))}
    forms = [root + ending for root in roots if len(root) >= _SHORTEST_NAME for ending in ("", *_PEOPLES_ENDINGS)]
    return sorted({term, *Stemmer.Stemmer("english", 0).stemWords(forms)})


def words_and_stems(texts: pl.Series) -> pl.DataFrame:
    """Every word that isn't a stop word, in order: its text's `row`, the lower-case `word` and its `term`."""
    words = (
        pl.DataFrame({"word": texts.cast(pl.String).str.to_lowercase().str.extract_all(WORD)})
        .with_row_index("row")
        .explode("word")
        .drop_nulls()
    )
    distinct = [word for word in words["word"].unique() if word not in STOP_WORDS]
    stems = pl.DataFrame(
        {"word": distinct, "term": Stemmer.Stemmer("english", 0).stemWords(distinct)},
        schema={"word": pl.String, "term": pl.String},
    )
    return words.join(stems, on="word", maintain_order="left")


def count_terms(texts: pl.Series) -> pl.DataFrame:
    """For each text, its distinct `terms` in order of first use and their `counts`."""
    if len(texts) > _TEXTS_AT_ONCE:
        return pl.concat(count_terms(texts.slice(at, _TEXTS_AT_ONCE)) for at in range(0, len(texts), _TEXTS_AT_ONCE))
    counted = (
        words_and_stems(texts)
        .group_by("row", "term", maintain_order=True)
        .agg(counts=pl.len().cast(pl.Int32))
        .group_by("row")
        .agg(terms="term", counts="counts")
    )
    rows = pl.DataFrame({"row": pl.int_range(len(texts), dtype=pl.UInt32, eager=True)})
    return rows.join(counted, on="row", how="left", maintain_order="left").select(
        pl.col("terms", "counts").fill_null([])
    )


def article_terms(content: pl.DataFrame) -> pl.DataFrame:
    """Rows of `terms`."""
    return content.select("day", "content_id").hstack(count_terms(content.select(full_text()).to_series()))


def unit_rows(matrix: "csr_array", worth: NDArray[np.float64] | None = None) -> "csr_array":
    """With each row at unit length, after each column has been multiplied by its worth."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    weights = matrix.data.copy() if worth is None else matrix.data * worth[matrix.indices]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return type(matrix)((weights, matrix.indices, matrix.indptr), matrix.shape)


def term_matrix(counted: pl.DataFrame, vocabulary: Sequence[str] | pl.Series) -> "csr_array":
    """Counts with a row per row of `counted` and a column per distinct term of the vocabulary; others are left out."""
    from scipy.sparse import csr_array

    columns = pl.DataFrame({"terms": pl.Series(vocabulary, dtype=pl.String)}).with_row_index("column")
    cells = counted.select("terms", "counts").with_row_index("row").explode("terms", "counts").join(columns, on="terms")
    return csr_array(
        (cells["counts"].to_numpy().astype(np.float32), (cells["row"].to_numpy(), cells["column"].to_numpy())),
        shape=(counted.height, columns.height),
    )
