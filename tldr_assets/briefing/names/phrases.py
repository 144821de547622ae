"""A run of capitalised words, cut into likely names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tldr_assets.briefing.names.lexicon import (
    ABBREVIATIONS,
    CALENDAR,
    COMPASS,
    FAMOUS,
    FUNCTION_WORDS,
    GENERATIONS,
    GIVEN_NAMES,
    HEADS,
    HONORIFICS,
    LEGAL_FORMS,
    LINKS,
    NOT_NAMES,
    OPENERS,
    PARTICLES,
    RANKS,
    TITLES,
    is_ordinary,
)
from tldr_assets.briefing.names.shapes import Word, Words, guessed_type, listed_type, proven_type
from tldr_assets.briefing.names.spelling import MARKS, UNSPACED, UPPER, key

_FIRST_DAYS = {"one", "two", "three", "four", "five", "six", "seven", "eight", "nine"}
_CAPITAL = f"[{UPPER}]"
_LETTERS = rf"[^\W{UNSPACED}]{{0,40}}+(?:[{MARKS}]\w{{0,40}}+){{0,8}}+"
_SHORT_FORMS = "|".join(rf"{short[1:]}(?<={short})\." for short in sorted(ABBREVIATIONS))
# What follows a word's capital: U.S., an initial, Mr., or letters with their hyphens and inner apostrophes.
_REST = (
    rf"(?:(?:\.{_CAPITAL}(?![a-z])){{1,8}}\.?|\.(?= {_CAPITAL})|{_SHORT_FORMS}"
    rf"|{_LETTERS}(?:(?:[-&]|['’](?!(?i:s|t|ll|ve|re|d|m)\b))(?=\w){_LETTERS}){{0,4}})"
)
# A line break joins words only where the line is long enough to have been wrapped.
_SPACE = r"(?:[ \xa0]|(?<=[^\n]{40})\n)"
_JOINT = rf"(?:(?:of{_SPACE}the|{'|'.join(sorted(LINKS - {'the'} | PARTICLES))}|&){_SPACE}){{0,2}}(?:[ae]l-|d['’])?"
RUN = re.compile(rf"({_CAPITAL}{_REST}(?:{_SPACE}{_JOINT}{_CAPITAL}{_REST}){{0,15}})")


class Phrase(NamedTuple):
    """A likely name. `type` is set where its words prove it, and `guess` is what its shape suggests."""

    text: str
    keys: tuple[str, ...]
    type: str | None
    guess: str | None
    starts_run: bool
    ends_run: bool


_Typed = tuple[Words, str | None]


@lru_cache(maxsize=1 << 16)
def phrases_in(run: str, opens_sentence: bool) -> tuple[Phrase, ...]:
    """The likely names in a run. Where it opens a sentence, its first capital proves nothing."""
    words = [Word(text, key(text)) for text in run.split()]
    first, last = words[0], words[-1]
    if " of " in run or "\n" in run:
        words = list(_without_portfolios(words))
    return tuple(
        Phrase(
            " ".join([word.text for word in name]),
            tuple([word.key for word in name]),
            kind,
            kind or guessed_type(name),
            name[0] is first,
            name[-1] is last,
        )
        for group in _groups(words)
        for name, kind in _names(group, opens_sentence and group[0] is first)
    )


def _without_portfolios(words: Words) -> Iterator[Word]:
    """`Secretary of State Ada Okoro` as `Secretary Ada Okoro`."""
    at = 0
    while at < len(words):
        yield words[at]
        at += 1
        if words[at - 1].key in TITLES and at < len(words) and words[at].text == "of":
            end = at + (2 if words[at + 1].text == "the" else 1)
            while end < len(words) and words[end].key in RANKS:
                at = end = end + 1


def _groups(words: Words) -> Iterator[Words]:
    """Cut where one name can't go on: at most linking words, after a suffix such as `-based`, and at a new sentence."""
    if len(words) > 1 and listed_type(words):
        yield words
        return
    group: Words = []
    for at, word in enumerate(words):
        if word.text in LINKS:
            ends = not (group and _links(group, word, words[at + 1 :]))
        else:
            ends = word.key in FUNCTION_WORDS and word.text[1:].islower() and word.text not in PARTICLES
            ends = (ends and word.key not in {"one", "do"}) or word.text == "I" or (word.text == "A" and not group)
        if not ends:
            stem = _without_suffix(word, alone=not group)
            group.append(stem)
            ends = stem is not word
        if ends and group:
            yield group
            group = []
    if group:
        yield group


def _links(left: Words, link: Word, right: Words) -> bool:
    head = HEADS.get(left[-1].key)
    if link.text == "the":
        return True
    if link.text == "of":
        return head is not None and left[-1].key not in LEGAL_FORMS and right[0].key not in CALENDAR
    if link.text != "and":
        return head in {"ORG", "LAW"} and is_ordinary(right[0].key) and right[0].key not in FUNCTION_WORDS
    if listed_type([left[-1], link, right[0]]) or right[0].key in LEGAL_FORMS:
        return True
    if not (is_ordinary(left[-1].key) and is_ordinary(right[0].key)):
        return False
    if any(word.text in LINKS for word in left):
        return len(right) == 1 or not listed_type(right)
    return (len(left) == 1 or head is None) and len(right) > 1 and (right[-1].key in HEADS or right[1].key in TITLES)


def _without_suffix(word: Word, alone: bool) -> Word:
    """`London-based` is London, but `Ban Ki-moon` is whole."""
    stem, _, suffix = word.text.partition("-")
    if not suffix[:1].islower() or stem.islower() or word.key in FAMOUS or word.key in TITLES:
        return word
    if not alone and len(stem) < 6 and len(suffix) < 6 and not suffix.endswith("ed") and not stem.isupper():
        return word
    return Word(stem, key(stem))


def _names(words: Words, opens_sentence: bool) -> Iterator[_Typed]:
    while words and (words[-1].text.islower() or words[-1].text == "&" or _ends_in_date(words)):
        words = words[:-1]
    if not words:
        return
    first, last = words[0], words[-1]
    if kind := listed_type(words):
        yield words, kind
    elif (month := _spelled_date(words)) is not None:
        yield from _names(words[:month], opens_sentence)
        yield from _names(words[month + 2 :], False)
    elif len(words) == 1:
        if _could_stand_alone(first):
            yield words, HEADS.get(first.key) if HEADS.get(first.key) == "EVENT" else None
    elif (title := _last_title(words)) is not None:
        yield from _names(_without_rank(words[:title]), opens_sentence)
        if name := words[title + 1 :]:
            yield name, listed_type(name) if listed_type(name) == "NORP" else "PERSON"
    elif first.text in LINKS or (first.key in CALENDAR and last.key not in HEADS and first.key not in GIVEN_NAMES):
        yield from _names(words[1:], False)
    elif cut := _second_name(words):
        yield from _names(words[:cut], opens_sentence)
        yield from _names(words[cut:], False)
    elif opens_sentence and _is_only_an_opener(words):
        yield from _names(words[1:], False)
    else:
        yield words, proven_type(words)


def _spelled_date(words: Words) -> int | None:
    """Where the date stands in `Pay May One`."""
    dates = (at for at in range(len(words) - 1) if words[at].key in CALENDAR and words[at + 1].key in _FIRST_DAYS)
    return next(dates, None)


def _ends_in_date(words: Words) -> bool:
    if words[-1].key.partition("-")[0] not in CALENDAR:
        return False
    is_surname = len(words) > 1 and (words[-2].key in GIVEN_NAMES or words[-2].key in HONORIFICS)
    return not (is_surname and words[-1].key in {"may", "march"})


def _could_stand_alone(word: Word) -> bool:
    if len(word.key) < 2 or word.key in TITLES or word.key in COMPASS or word.key in LEGAL_FORMS:
        return False
    return NOT_NAMES.isdisjoint((word.key, word.key.removesuffix("s"))) and word.key not in GENERATIONS


def _last_title(words: Words) -> int | None:
    """Where the title stands in `Foreign Minister Ada Okoro`. `Stephen King` and `General Motors` have none."""
    if words[0].key in {"general", "major"} and words[1].key not in TITLES and is_ordinary(words[1].key):
        return None
    if words[-1].key in HEADS and words[-2].key not in GIVEN_NAMES and words[-1].key not in TITLES:
        return None
    for at in reversed(range(len(words))):
        if words[at].key not in TITLES or (at and words[at - 1].key in GIVEN_NAMES):
            continue
        if at and (words[at - 1].key in HONORIFICS or (words[at] is words[-1] and words[at].text in ABBREVIATIONS)):
            continue
        if at and words[at - 1].text in LINKS:
            return None
        return at
    return None


def _without_rank(words: Words) -> Words:
    while words and not listed_type(words[-2:]) and not _is_body(words) and _is_rank(words[-1].key):
        words = words[:-1]
    return words


def _is_body(words: Words) -> bool:
    return any(word.text in LINKS for word in words[1:-1])


def _is_rank(word: str) -> bool:
    if word in TITLES or word in RANKS:
        return True
    return is_ordinary(word) and word not in FAMOUS and word not in HEADS


def _second_name(words: Words) -> int | None:
    """Where a name follows one that describes it, as in `Kenyan Ada Okoro` or `Russian Foreign Ministry`."""
    for cut in (2, 1):
        kind, rest = listed_type(words[:cut]), words[cut:]
        if kind is None or not rest or rest[0].text.islower() or rest[0].text == "&":
            continue
        if rest[-1].key in {"ministry", "department"} and len(rest) > 1:
            return cut
        if len(rest) > 1 and rest[0].key in GIVEN_NAMES and rest[-1].key not in HEADS:
            return cut
        if kind == "NORP" and (listed_type(rest) or _could_be_person(rest)):
            return cut
        if words[0].key in {"us", "un", "uk", "eu"} and (len(rest) > 1 or rest[0].key not in HEADS):
            return cut
    return None


def _could_be_person(words: Words) -> bool:
    return len(words) < 3 and not any(word.key in HEADS or is_ordinary(word.key) for word in words)


def _is_only_an_opener(words: Words) -> bool:
    """`Striker Ada Okoro` starts with a plain word; `Red Cross` and `Bill Okoro` don't."""
    first = words[0].key
    if not is_ordinary(first) or first in GIVEN_NAMES or first in COMPASS or first in OPENERS or first in FAMOUS:
        return False
    if words[1].text.islower() or words[1].text == "&":
        return False
    if (
        listed_type(words[1:])
        or first.endswith(("ly", "ing"))
        or (first.endswith("ed") and first not in {"united", "red"})
    ):
        return True
    return words[-1].key not in HEADS and not is_ordinary(words[1].key) and first != "new"
