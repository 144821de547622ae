"""An article as something to quote from and compare, read only as far as each use needs."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from tldr_assets.briefing.prose.sentences import body_sentences, is_whole
from tldr_assets.briefing.prose.wording import MAYBE, NOT, claims_of

Claims = tuple[str, ...]

# Bounds the cost of a book-length item.
_MOST_SENTENCES = 1000
_LABEL_CHARACTERS = 20
# Text that runs on for longer than this is not compared word by word.
LONGEST = 300
# What follows one of these adds to a sentence, and takes nothing back.
_GOES_ON = re.compile(r";|,? (?:and|which|while|because)\b|, (?:who|where|with)\b")


class Article:
    def __init__(self, title: str, text: str, names: str = "") -> None:
        self.title, self.text, self._names = title, text, names
        self._claims: dict[str, Claims] = {}

    @cached_property
    def body(self) -> list[str]:
        """Every sentence and fragment that isn't boilerplate, once each."""
        return list(dict.fromkeys(islice(body_sentences(self.text), _MOST_SENTENCES)))

    @cached_property
    def sentences(self) -> list[str]:
        """What is fit to quote: whole sentences if there are any, else what text there is, else the title."""
        return list(self._whole(iter(self.body))) or (
            [self.title] if self.is_title_only else self.body or [self.text.strip()]
        )

    @cached_property
    def is_title_only(self) -> bool:
        """True also when the text is only a label, such as the "Comments" that some feeds give every item."""
        return bool(self.title) and sum(map(len, self.body)) < _LABEL_CHARACTERS and not any(map(is_whole, self.body))

    @cached_property
    def opening(self) -> str:
        """The first of `sentences`."""
        return next(self._whole(body_sentences(self.text)), None) or self.sentences[0]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(claims_of(self._names))

    @cached_property
    def statements(self) -> dict[Claims, frozenset[str]]:
        """Each with the set of its keys."""
        lines = filter(None, (self.title, *self.body))
        return {claims: frozenset(claims) for line in lines for claims in self._statements(line)}

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset().union(*self.statements.values())

    def claims(self, sentence: str) -> Claims:
        if sentence not in self._claims:
            self._claims[sentence] = claims_of(sentence)
        return self._claims[sentence]

    def _statements(self, line: str) -> Iterator[Claims]:
        """The line's claims, after those of each opening clause that a later `would` or `not` has no hold on."""
        whole = self.claims(line)
        if (qualifiers := {MAYBE, NOT}.intersection(whole)) and len(whole) <= LONGEST:
            for joint in _GOES_ON.finditer(line):
                opening = self.claims(line[: joint.start()])
                if qualifiers.issubset(opening):
                    break
                yield opening
        yield whole

    def _whole(self, sentences: Iterator[str]) -> Iterator[str]:
        return (sentence for sentence in sentences if is_whole(sentence) and sentence.rstrip(".") != self.title)
