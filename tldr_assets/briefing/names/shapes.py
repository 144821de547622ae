"""A name's type, from its own words alone."""

from itertools import pairwise
from typing import NamedTuple

from tldr_assets.briefing.names.lexicon import (
    COMPASS,
    FAMOUS,
    FUNCTION_WORDS,
    GENERATIONS,
    GIVEN_NAMES,
    HEADS,
    LINKS,
    NOT_NAMES,
    OPENERS,
    PLACES,
    is_demonym,
    is_ordinary,
)


class Word(NamedTuple):
    text: str
    key: str


Words = list[Word]


def listed_type(words: Words) -> str | None:
    if len(words) == 1 and words[0].key in FUNCTION_WORDS and not words[0].text.isupper():
        return None
    return FAMOUS.get(" ".join([word.key for word in words]))


def proven_type(words: Words) -> str | None:
    """The type shown by a head word, a given name or the like, in a name of several words."""
    first, last = words[0].key, words[-1].key
    if last in GENERATIONS:
        return HEADS.get(words[-2].key, "PERSON")
    head = next((before.key for before, word in pairwise(words) if word.text in LINKS), last)
    if kind := HEADS.get(head) or HEADS.get(last):
        # Bill is a law and Park a place, except after a given name.
        return "PERSON" if len(words) == 2 and first in GIVEN_NAMES and last in {"law", "park", "day"} else kind
    if first in OPENERS:
        return OPENERS[first]
    if (first in COMPASS or first == "new") and (kind := listed_type(words[1:])) in {*PLACES, "NORP"}:
        return kind
    if any(word.text == "&" for word in words):
        return "ORG"
    if len(words) < 5 and (first in GIVEN_NAMES or any(map(_is_initials, words[:-1]))):
        return "PERSON"
    return "NORP" if listed_type(words[-1:]) == "NORP" else None


def _is_initials(word: Word) -> bool:
    return len(word.key) == 1 or (word.text[1] == "." and word.key not in FAMOUS)


_TOWN_ENDINGS = ("shire", "ville", "burg", "burgh", "borough", "bury", "abad", "pur", "grad", "polis", "stan", "mouth")


def guessed_type(words: Words) -> str | None:
    """None where the words are too ordinary to call a name without more evidence."""
    ordinary = sum([is_ordinary(word.key) for word in words])
    first, last = words[0], words[-1]
    if any(map(str.isdigit, last.key)) or (len(words) > 1 and last.key in NOT_NAMES):
        return "PRODUCT"
    if len(words) == 1:
        if first.key in GIVEN_NAMES:
            return "PERSON"
        if is_demonym(first.key) or any(FAMOUS.get(part) == "NORP" for part in first.key.split("-")):
            return "NORP"
        if ordinary and not first.text.isupper():
            return None
        return "GPE" if first.key.endswith(_TOWN_ENDINGS) else "ORG"
    if len(words) == 2 and last.text.partition("-")[2].islower() and not is_ordinary(last.key):
        return "PERSON"  # Ban Ki-moon
    if first.key in {"st", "saint", "new"} or first.key in COMPASS:
        return "GPE" if len(words) == 2 else "ORG"
    if ordinary == len(words):
        return None
    if (
        len(words) > 4
        or first.text.isupper()
        or last.text.isupper()
        or listed_type(words[:1])
        or listed_type(words[:2])
    ):
        return "ORG"
    if listed_type([last]) or is_ordinary(first.key) or (ordinary and (len(words) > 2 or last.key[-1] == "s")):
        return "ORG"
    return "PERSON"
