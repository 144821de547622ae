"""A sentence reduced to what it claims, so that two wordings of one fact can be compared."""

import re
from functools import lru_cache

import Stemmer

from tldr_assets.briefing.terms import STOP_WORDS

_TOKEN = re.compile(r"(?:(?<![\w%])[-−])?\d+(?:[.,]\d+)*|[\u3040-\u30ff\u4e00-\u9fff]|[^\W\d_]+(?:['’]t\b)?|[%$€£]")


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # A stemmer must not be shared between threads, and is cheap to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


@lru_cache(maxsize=20_000)
def stems_of(text: str) -> frozenset[str]:
    return frozenset(map(stem, set(_TOKEN.findall(text.lower())) - STOP_WORDS))
