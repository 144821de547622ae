"""Names from a model that tags them, in the form that the built-in finder gives."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple


class Span(NamedTuple):
    text: str
    label: str


Tagger = Callable[[str], Iterable[Span]]

_NOT_NAMES = {"DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"}
_WINDOW = 5_000


def tagged_names(
    tag: Tagger, title: str, text: str, known: Mapping[str, str], *, conll: bool
) -> dict[str, tuple[str, int]]:
    """Each name as written, with its most frequent type and its count.

    CoNLL's labels have one for every place. Most places are countries and towns, so it becomes GPE.
    """
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for written, label in (*tag(title), *tag(text)):
        name = " ".join(written.split()).removeprefix("the ").removesuffix("'s").removesuffix("’s").strip(' ,;:"“”')
        if label not in _NOT_NAMES and len(name) > 1 and any(map(str.isalpha, name)):
            labels[name]["PERSON" if label == "PER" else "GPE" if conll and label == "LOC" else label] += 1
    return {name: (known.get(name) or seen.most_common(1)[0][0], seen.total()) for name, seen in labels.items()}


def windows(text: str) -> Iterator[str]:
    """All of the text in pieces of bounded size, cut between paragraphs, sentences or words where it has them."""
    start = 0
    while len(text) - start > _WINDOW:
        breaks = (text.rfind(mark, start + _WINDOW // 2, start + _WINDOW) for mark in ("\n\n", ". ", "。", " "))
        end = next((at + 1 for at in breaks if at >= 0), start + _WINDOW)
        yield text[start:end]
        start = end
    if text[start:].strip():
        yield text[start:]
