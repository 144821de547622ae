"""The built-in finder: an article's capitalised phrases, judged by everything that the article says about them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from tldr_assets.briefing.names.lexicon import (
    FAMOUS,
    FUNCTION_WORDS,
    GIVEN_NAMES,
    HEADS,
    LEGAL_FORMS,
    PLACES,
    PLACES_OF,
    VERBS,
    WORDS_AFTER,
    WORDS_BEFORE,
    is_ordinary,
)
from tldr_assets.briefing.names.phrases import RUN, Phrase, phrases_in
from tldr_assets.briefing.names.spelling import is_headline, key, opens_sentence

_Keys = tuple[str, ...]

_PREFIX = re.compile(r"(?<![\w-])(?:[a-z]|[ae]l-)\Z")
_AGE = re.compile(r", \d\d[,.]")
_HEADLINE_WORD = re.compile(r"(?:[^\W\d]\.){2,}|\w+(?:[&-]\w+)*")
_LONGEST_IN_HEADLINE = 5
_TAIL = 40
# A wire service's name on a last line of its own, after the text has ended.
_SIGN_OFF = re.compile(r"(?:\n[ \t]*(?i:reuters?|afp|ap|upi|dpa|ends)[ \t]*)+\s*\Z")


@dataclass(slots=True)
class _Candidate:
    phrase: Phrase
    count: int = 0
    # Seen where only a name would have a capital, or doing what only a name does.
    vouched: bool = False
    hints: list[str] = field(default_factory=list)


def find_names(title: str, text: str, known: Mapping[str, str]) -> dict[str, tuple[str, int]]:
    """Each name as written, with its type and count. `known` has the types of names already found in the article."""
    prose: list[str] = []
    headlines: list[str] = []
    text = text[:-_TAIL] + _SIGN_OFF.sub("", text[-_TAIL:])
    for block in (title, *text.split("\n\n")):
        (headlines if is_headline(block) else prose).append(block)
    body = "\n\n".join(prose)
    candidates = _candidates(body, headlines)
    types = _settle(candidates, body, known)
    found = {name: (kind, candidates[name].count) for name, kind in types.items()}
    if headlines:
        in_prose = {candidates[name].phrase.keys: kind for name, kind in types.items()}
        for (name, kind), count in Counter(_in_headlines(headlines, in_prose)).items():
            kind, earlier = found.get(name, (kind, 0))
            found[name] = kind, earlier + count
    return found


def _candidates(body: str, headlines: list[str]) -> dict[str, _Candidate]:
    """The phrases in the prose. Stretches in capitals are added to the headlines instead."""
    candidates: dict[str, _Candidate] = {}
    parts = RUN.split(body)
    for at in range(1, len(parts), 2):
        before, run, after = parts[at - 1][-40:], parts[at], parts[at + 1]
        if before[-1:].isalnum() or before.endswith("l-"):
            if prefix := _PREFIX.search(before):
                run = prefix[0] + run  # eBay, al-Sisi
            elif before[-1].isascii() and before[-1] != "-":
                continue  # the tail of a word, as in 5G
        if run.isupper() and (run.count(" ") > 1 or (" " in run and max(map(len, run.split())) > 4)):
            headlines.append(run)
            continue
        opening = opens_sentence(before)
        for phrase in phrases_in(run, opening):
            candidate = candidates.get(phrase.text)
            if candidate is None:
                candidate = candidates[phrase.text] = _Candidate(phrase)
            elif phrase.type and not candidate.phrase.type:
                candidate.phrase = phrase
            candidate.count += 1
            candidate.vouched |= not (opening and phrase.starts_run)
            if not phrase.type:
                following = parts[at + 2] if after == ", " else ""
                _weigh(candidate, before if phrase.starts_run else "", after if phrase.ends_run else "", following)
    return candidates


def _weigh(candidate: _Candidate, before: str, after: str, following: str) -> None:
    """Note what the neighbouring words suggest."""
    *_, second_last, last = "", "", *before.lower().rsplit(None, 2)
    next_word, *_ = *after[:24].lstrip(",").split(None, 1), ""
    possessive = next_word in {"'s", "’s"}
    hint = WORDS_BEFORE.get(last)
    if hint and not (possessive and hint == "GPE"):
        candidate.hints.append(hint)
    elif (last == "of" and second_last in PLACES_OF) or FAMOUS.get(key(following)) == "GPE":
        candidate.hints.append("GPE")
    elif last == "the":
        candidate.hints.append("the")
    elif last in {"a", "an"}:
        candidate.hints.append("a")
    elif last in {"at", "from", "to"} and not possessive:
        candidate.hints.append("toward")
    elif last[-1:] in {'"', "“"} and after.lstrip(" ,.")[:1] in {'"', "”"}:
        candidate.hints.append("WORK_OF_ART")
    if hint := "PERSON" if _AGE.match(after) else WORDS_AFTER.get(next_word.rstrip(".,")):
        candidate.hints.append(hint)
    elif next_word in {"said", "says", "told"} or last in {"said", "says"}:
        candidate.hints.append("speaks")
    candidate.vouched |= candidate.phrase.guess is not None and (possessive or next_word in VERBS)


def _settle(candidates: Mapping[str, _Candidate], body: str, known: Mapping[str, str]) -> dict[str, str]:
    """Type the full names first, so that their short forms can follow them."""
    types: dict[str, str] = {}
    short_forms: dict[str, str] = {}
    for name, kind in known.items():
        _note_short_forms(tuple(key(name).split()), kind, short_forms)
    for name, candidate in candidates.items():
        if len(candidate.phrase.keys) > 1 and (own := known.get(name) or _own_type(candidate)):
            types[name] = own
            _note_short_forms(candidate.phrase.keys, own, short_forms)
    lower_case = set(body.split())
    for name, candidate in candidates.items():
        phrase = candidate.phrase
        if len(phrase.keys) > 1:
            continue
        word = phrase.keys[0]
        inherited = short_forms.get(word)
        if not candidate.vouched and not name.isupper():
            if name.lower() in lower_case or not (inherited or phrase.type or _looks_like_a_name(candidate)):
                continue
            if phrase.type == "EVENT":
                continue
        if inherited == "PERSON" and phrase.type != "NORP":
            types[name] = inherited
        elif own := phrase.type or inherited or _own_type(candidate):
            types[name] = own
    return types


def _looks_like_a_name(candidate: _Candidate) -> bool:
    """For a word seen only at the start of sentences."""
    phrase = candidate.phrase
    if phrase.guess is None:
        return False
    return (
        (candidate.count > 1 and len(phrase.text) > 4)
        or bool(candidate.hints)
        or phrase.guess != "ORG"
        or not phrase.text[1:].islower()
    )


def _note_short_forms(keys: _Keys, kind: str, short_forms: dict[str, str]) -> None:
    if len(keys) < 2:
        return
    if kind == "PERSON":
        short_forms[keys[-1]] = kind
        if keys[0] not in FAMOUS:
            short_forms.setdefault(keys[0], kind)
    elif kind == "ORG":
        for word in (keys[0], keys[-1]):
            if word not in HEADS and word not in FAMOUS and not (word == keys[0] and is_ordinary(word)):
                short_forms.setdefault(word, kind)


def _own_type(candidate: _Candidate) -> str | None:
    phrase, hints = candidate.phrase, candidate.hints
    if phrase.type:
        return phrase.type
    guess = phrase.guess
    single = len(phrase.keys) == 1
    if guess in {"PRODUCT", "NORP"}:
        return guess
    if single and phrase.text.isupper():
        return "ORG" if len(phrase.text) < 7 and not (len(phrase.text) > 3 and is_ordinary(phrase.keys[0])) else None
    if votes := [hint for hint in hints if hint.isupper()]:
        winner = max(dict.fromkeys(votes), key=votes.count)
        if guess or winner in {"ORG", "WORK_OF_ART"}:
            return "ORG" if winner == "PERSON" and "the" in hints else winner
    if guess is None:
        return "ORG" if "speaks" in hints or ("the" in hints and phrase.text.endswith("s")) else None
    if "a" in hints and len(set(hints)) == 1 and len(hints) == candidate.count:
        return "PRODUCT"
    if "the" in hints:
        return guess if guess in PLACES else "ORG"
    if single and "speaks" in hints:
        return "PERSON"
    return "GPE" if single and guess == "ORG" and hints.count("toward") == candidate.count else guess


def _in_headlines(headlines: list[str], in_prose: Mapping[_Keys, str]) -> Iterator[tuple[str, str]]:
    """Where every word has a capital, a name must be in the prose, in the lists, or be plain from its form."""
    short_forms: dict[str, str] = {}
    for name, kind in in_prose.items():
        _note_short_forms(name, kind, short_forms)
        if kind == "ORG" and len(name) > 2:
            short_forms.setdefault(" ".join(name[:-1]), kind)
    prose_types = short_forms | {" ".join(name): kind for name, kind in in_prose.items()}
    for headline in headlines:
        words = list(_HEADLINE_WORD.finditer(headline))
        keys = [key(word[0]) for word in words]
        shouted = headline.isupper()
        start = 0
        while start < len(words):
            for end in range(min(len(words), start + _LONGEST_IN_HEADLINE), start, -1):
                written = headline[words[start].start() : words[end - 1].end()]
                if found := _headline_type(written, keys[start:end], prose_types, shouted):
                    yield " ".join(written.split()), found
                    break
            start = end


def _headline_type(written: str, keys: list[str], prose_types: Mapping[str, str], shouted: bool) -> str | None:
    name = " ".join(keys)
    if "," in written or written.islower():
        return None
    if name in FUNCTION_WORDS and not written.isupper():
        return None
    if name in prose_types:
        return prose_types[name]
    if name in FAMOUS:
        plainly_meant = "." in written or (written.isupper() and not shouted)
        return FAMOUS[name] if plainly_meant or not is_ordinary(name) else None
    if len(keys) != 2 or not name.replace(" ", "").isalpha() or is_ordinary(keys[0]):
        return None
    if keys[0] in GIVEN_NAMES and keys[0] not in prose_types and keys[1] not in FAMOUS and not is_ordinary(keys[1]):
        return "PERSON"
    return "ORG" if keys[1] in LEGAL_FORMS else None
