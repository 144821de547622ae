"""Finding the user's own names and aliases, as whole words and longest first."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from tldr_assets.briefing.names.lexicon import FUNCTION_WORDS, VERBS, WORDS_AFTER, is_ordinary
from tldr_assets.briefing.names.spelling import MARKS, UNSPACED, is_headline, opens_sentence, plain

# Spaces and hyphens only separate tokens, so `Coca Cola` is `Coca-Cola`. Other punctuation has to match.
_TOKEN = re.compile(rf"((?:[A-Z]\.){{2,}}|[^\W_{UNSPACED}]+(?:[{MARKS}]+[^\W_{UNSPACED}]*)*|[^\s\-‐‑])")
_DOTTED = re.compile(r"(?<=[A-Z])\.")
_AFTER_A_SUBJECT = FUNCTION_WORDS | VERBS | WORDS_AFTER.keys() | {"will", "may"}


class KnownMention(NamedTuple):
    reference_id: str
    type: str
    occurrences: int


class _Spelling(NamedTuple):
    is_alias: bool  # first, so that a name sorts ahead of another's alias
    reference_id: str
    type: str
    text: str


class _Match(NamedTuple):
    written: str
    key: str
    spellings: list[_Spelling]
    # Any word would have had its capitals there: at the start of a sentence, or in a headline.
    doubtful: bool
    # What comes next if the match opens its sentence or headline, and otherwise None.
    next_word: str | None


def _keys(tokens: list[str]) -> list[str]:
    return plain(_DOTTED.sub("", "\n".join(tokens))).casefold().split("\n")


class KnownNames:
    """An index of spellings by their words, so that the time to read a text doesn't grow with the reference."""

    def __init__(self, reference: pl.DataFrame) -> None:
        self._spellings: dict[str, list[_Spelling]] = {}
        self._beginnings: set[str] = set()
        entries = reference.select("reference_id", "type", "name", "aliases").sort("reference_id")
        for reference_id, kind, name, aliases in entries.iter_rows():
            for text in (name, *aliases):
                words = _keys(_TOKEN.findall(text))
                if len(words) > 1 and words[-1] == ".":
                    words.pop()
                beginning = ""
                for word in words:
                    beginning = f"{beginning} {word}" if beginning else word
                    self._beginnings.add(beginning)
                self._spellings.setdefault(beginning, []).append(_Spelling(text != name, reference_id, kind, text))

    def in_request(self, text: str) -> list[str]:
        """The ids named in what a person typed, where a missing capital means nothing."""
        matches = self._matches(text, typed=True)
        return list(dict.fromkeys(mention.reference_id for mention in _resolve(list(matches)).values()))

    def in_article(self, title: str, text: str) -> dict[str, KnownMention]:
        """Each known name as it is written."""
        if not self._spellings:
            return {}
        blocks = [title, *text.split("\n\n")]
        matches = [match for block in blocks for match in self._matches(block, typed=False)]
        certain = {match.spellings[0].reference_id for match in matches if not match.doubtful}
        if any(match.spellings[0].reference_id not in certain for match in matches):
            words = {word.strip(".,;:!?") for block in blocks for word in block.split()}
            certain.update(match.spellings[0].reference_id for match in matches if not _is_plain_word(match, words))
        return _resolve([match for match in matches if match.spellings[0].reference_id in certain])

    def _matches(self, text: str, typed: bool) -> Iterator[_Match]:
        parts = _TOKEN.split(text)
        keys = _keys(parts[1::2])
        headline = is_headline(text)
        shouted = text.isupper()
        free = 0
        for start in [at for at, word in enumerate(keys) if word in self._beginnings and word]:
            if start < free:
                continue
            for end, key in reversed(self._spelled_from(keys, start)):
                written = " ".join("".join(parts[2 * start + 1 : 2 * end]).split())
                if fitting := [known for known in self._spellings[key] if _case_fits(known, written, key, typed)]:
                    opening = opens_sentence("".join(parts[max(0, 2 * start - 3) : 2 * start + 1]))
                    doubtful = (shouted and "." not in written) if written.isupper() else (headline or opening)
                    doubtful &= not any(map(_matches_any_case, fitting))
                    yield _Match(written, key, fitting, doubtful, "".join(keys[end : end + 1]) if opening else None)
                    free = end
                    break

    def _spelled_from(self, keys: list[str], start: int) -> list[tuple[int, str]]:
        found = []
        key, end = keys[start], start + 1
        while key in self._beginnings:
            if key in self._spellings:
                found.append((end, key))
            if end == len(keys):
                break
            key, end = f"{key} {keys[end]}", end + 1
        return found


def _in_capitals(known: _Spelling) -> bool:
    return known.text.isupper() and " " not in known.text


def _matches_any_case(known: _Spelling) -> bool:
    return not _in_capitals(known) and (known.type == "KEYWORD" or known.text == known.text.lower())


def _case_fits(known: _Spelling, written: str, key: str, typed: bool) -> bool:
    if _in_capitals(known):
        return written.isupper()
    if _matches_any_case(known):
        return True
    if typed:
        return key not in FUNCTION_WORDS or not written.islower()
    # The last word tells `General Motors` from `General motors are dear`; `the Hague` is still The Hague.
    return not written.islower() and (known.text.split()[-1].islower() or not written.split()[-1].islower())


def _is_plain_word(match: _Match, words: set[str]) -> bool:
    """For a match that nothing in the article confirms: whether it is more likely the everyday word."""
    if match.key in words or f"{match.key}s" in words:
        return True
    if not is_ordinary(match.key):
        return False
    if match.next_word is None or (match.key in FUNCTION_WORDS and not match.written.isupper()):
        return True
    # `Apple said` and `Apple's`, but not `Apple pie`.
    follows = match.next_word
    return not (follows in _AFTER_A_SUBJECT or follows.endswith(("s", "ed")) or not follows.isalpha())


def _resolve(matches: list[_Match]) -> dict[str, KnownMention]:
    """A spelling that several entries share goes to one that the text also names otherwise, then to a name."""
    meanings = [{known.reference_id for known in match.spellings} for match in matches]
    named = set().union(*(ids for ids in meanings if len(ids) == 1))
    counts = Counter(match.written for match in matches)
    mentions = {}
    for written, match in {match.written: match for match in matches}.items():
        best = min(match.spellings, key=lambda known: (known.reference_id not in named, known))
        mentions[written] = KnownMention(best.reference_id, best.type, counts[written])
    return mentions
