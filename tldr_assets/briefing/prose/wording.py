"""A sentence reduced to what it claims, so that two wordings of one fact can be compared."""

import re
from functools import cache, lru_cache

import Stemmer

from tldr_assets.briefing.prose import lexicon
from tldr_assets.briefing.terms import STOP_WORDS

NOT, MAYBE, PASSIVE = "<not>", "<maybe>", "<passive>"
WEEKDAYS = frozenset(lexicon.WEEKDAYS.split())

_TOKEN = re.compile(
    r"[a-z]+(?:n['’]t|(?![^\W\d_]))"  # the common case first, for speed
    r"|(?<=e[dn]) by(?= [a-z])"
    r"|(?:(?<![\w%-])[-−])?\d+(?:[.,]\d+)*"
    r"|[\u3040-\u30ff\u4e00-\u9fff]|[^\W\d_]+|[%$€£]"
)
_PHRASE = re.compile(rf"\b(?:{'|'.join(f'({phrase})' for phrase in lexicon.PHRASES)})\b")
_PHRASE_WORDS = list(lexicon.PHRASES.values())
_THOUSANDS = re.compile(r"-?\d{1,3}(?:,\d{3})+(?:\.\d+)?")


def _stem(word: str) -> str:
    # A stemmer must not be shared between threads, and is cheap to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


@cache
def shared_keys() -> dict[str, str]:
    """The lexicon's stems, each with the key that stands for its line; an empty key for a word that claims nothing."""
    keys = dict.fromkeys(map(_stem, lexicon.FILLER.split()), "")
    keys |= dict.fromkeys(map(_stem, lexicon.HEDGES.split()), MAYBE)
    keys |= dict.fromkeys(map(_stem, lexicon.NEGATIONS.split()), NOT)
    for lines, mark in ((lexicon.SYNONYMS, "="), (lexicon.OUTCOMES, "!")):
        for words in map(str.split, lines.strip().splitlines()):
            keys |= dict.fromkeys(map(_stem, words), mark + words[0])
    return keys | {_stem(word): str(value) for value, word in enumerate(lexicon.NUMBERS.split())}


@lru_cache(maxsize=100_000)
def _key(token: str) -> str:
    if is_number(token):
        token = token.replace("−", "-")
        return (token.replace(",", "") if _THOUSANDS.fullmatch(token) else token).removesuffix(".0")
    if token.endswith(("n't", "n’t")):
        return NOT
    if token == " by":
        return PASSIVE
    stem = _stem(token)
    return shared_keys().get(stem, "" if token in STOP_WORDS else stem)


def is_number(key: str) -> bool:
    return key[-1].isdigit()


def is_outcome(key: str) -> bool:
    return key[0] == "!"


def claims_of(text: str) -> tuple[str, ...]:
    """A key for each word that claims something, in order. Synonyms and spellings of a number share one."""
    plain = _PHRASE.sub(lambda phrase: _PHRASE_WORDS[(phrase.lastindex or 0) - 1], text.lower())
    return tuple(filter(None, map(_key, _TOKEN.findall(plain))))
