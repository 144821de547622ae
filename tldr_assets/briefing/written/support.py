"""Whether a written summary keeps to its source. In doubt it doesn't: the quoted sentences are always at hand."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tldr_assets.briefing.names.lexicon import is_ordinary
from tldr_assets.briefing.names.spelling import UNSPACED, plain
from tldr_assets.briefing.prose.sentences import split_sentences
from tldr_assets.briefing.prose.wording import NOT, claims_of, is_number, is_outcome

_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_DOTTED = re.compile(r"(?<=\b[A-Z])\.")
_QUOTATION = re.compile(r"[\"“„«「]([^\"“”»」]+)|(?<!\w)['‘](.+?)['’](?!\w)")
_ADDRESS = re.compile(r"\w+://\S*\w|[\w.-]+[.@][a-z]{2,}\b(?:/\S*\w)?")
_LEAST_SHARED = 0.5
_SCALES = "hundred thousand million billion trillion percent"
_AMOUNTS = f"""{_SCALES} thirty forty fifty sixty
    seventy eighty ninety dozen half double triple twice second third fourth fifth $ € £ %"""


def unsupported(summary: str, source: str) -> str | None:
    """The first thing in the summary that the source doesn't bear out, in words, or None."""
    for kind, missing in (("quotation", _quotations), ("number", _numbers), ("address", _addresses), ("name", _names)):
        for found in missing(summary, source):
            return f"The {kind} “{found}” is not in the source"
    claims, given = claims_of(summary), set(claims_of(source))
    if NOT in claims and NOT not in given:
        return "It denies something, and the source doesn't"
    if outcome := next((key for key in claims if is_outcome(key) and key not in given), None):
        return f"The outcome “{outcome[1:]}” is not in the source"
    # A refusal, or a remark on the task, invents nothing and tells nothing.
    if sum(key in given for key in claims) <= _LEAST_SHARED * len(claims):
        return "Too little of it is in the source"
    return None


def _words(text: str) -> list[str]:
    return _WORD.findall(plain(_DOTTED.sub("", text)))


def _run(text: str) -> str:
    return f" {' '.join(_words(text)).casefold()} "


def _quotations(summary: str, source: str) -> Iterator[str]:
    said = _run(source)
    # A closing mark would otherwise open the next quotation.
    for double, single in _QUOTATION.findall(re.sub(r'"([^"]*)"', r"“\1”", summary)):
        if _run(double or single) not in said:
            yield double or single


def _numbers(summary: str, source: str) -> Iterator[str]:
    given, written = claims_of(source), claims_of(summary)
    amounts, scales = set(claims_of(_AMOUNTS)), set(claims_of(f"{_SCALES} %"))
    yield from (key.lstrip("=") for key in written if (is_number(key) or key in amounts) and key not in given)
    for number, scale in pairwise(written):
        if is_number(number) and scale in scales and (number, scale) not in pairwise(given):
            yield f"{number} {scale.lstrip('=')}"


def _addresses(summary: str, source: str) -> Iterator[str]:
    return (address for address in _ADDRESS.findall(summary) if address not in source)


def _names(summary: str, source: str) -> Iterator[str]:
    said = _run(source)
    capitalised = {word.casefold() for word in _words(source) if not word.islower()}
    for sentence in split_sentences(summary):
        words = _words(sentence)
        # Some models write without capitals, and then any unfamiliar word may be a name.
        uncased = sentence[0].islower()
        for at, word in enumerate(words):
            key = word.casefold()
            if word[0].isdigit() or (word.islower() and not uncased):
                continue
            if word.islower() or (at == 0 and word.istitle()):
                supported = f" {key} " in said or is_ordinary(key)
            else:
                supported = key in capitalised
            if not supported:
                yield word
        for clause in re.split(r"[^\w\s.-]", sentence):
            for first, second in pairwise(_words(clause)):
                # Ada Okoro and Tom Brel don't make Ada Brel.
                if _is_name(first) and _is_name(second) and _run(f"{first} {second}") not in said:
                    yield f"{first} {second}"


def _is_name(word: str) -> bool:
    return word.istitle() and not is_ordinary(word.casefold())
