"""Text to sentences, and which of them can be quoted."""

import re
from collections.abc import Iterator

_CLOSERS = "\"'”’»)]」"
_BREAK = re.compile(rf"[.!?…][{re.escape(_CLOSERS)}]*+(?=\s++[\"'“‘«(\[<¿¡]*+(\w))|[。！？।؟]+」?|\n")
# A full stop after one of these is followed by more of the sentence.
_LEADS_ON = """
    mr mrs ms messrs dr prof sen rep gov gen lt col sgt capt cmdr adm maj cpl pvt det supt insp rev fr hon pres st mt ft
    vs v cf fig figs eq approx e.g i.e
"""
# After one of these, or initials, only a typical opening word shows that a sentence has ended.
_MAY_END = "inc corp co ltd bros jr sr no nos vol al etc jan feb aug sept sep oct nov dec ave blvd dept calif fla ph.d"
_OPENERS = "The A An It Its He She They We I His Her Their This That These Those There But However In On At If When"
_TITLES, _ABBREVIATIONS, _OPENING_WORDS = (frozenset(words.split()) for words in (_LEADS_ON, _MAY_END, _OPENERS))
_INITIALS = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
_WORD_BREAK = re.compile(r"[\s()\"“‘–—/-]")
_NEXT_WORD = re.compile(r"\W*(\w*\.?)")

_DATELINE = re.compile(
    r"(?:[A-Z][\w .,'/-]{1,50})?\([A-Z][\w. ]{1,25}\)(?: ?(?:--?|[–—]) +|(?=[A-Z\"“]))"
    r"|[A-Z]{3}[A-Z .]{0,30}(?:, [\w .]{2,25})? (?:--|[–—]) +"
)
_BYLINE = r"(?-i:(?:By|BY)\ (?:[A-Z][\w.'’-]*+,?\ ?|and\ |for\ |\.\ ?){1,8}(?:$|\|))"
_BOILERPLATE = re.compile(
    rf"""
    \W*+(?: {_BYLINE} | (?:additional\ )?(?:reporting|writing|editing)\ by\b
      | (?:published|updated|posted|last\ updated)\W*(?::|\d|on\ \w+\ \d|at\ \d)
      | (?:photo|image|picture|credit|source|related|watch|read|see\ also|editor['’]s\ note)s?\ ?:
      | advertisement\W*$ | (?:click|tap)\ here | (?:read|learn)\ (?:more|the\ full) | continue\ reading
      | scroll\ down | share\ (?:this|on)\b | sign\ up\ (?:for|to|here|now) | subscribe\b
      | follow\ (?:us\b|@|(?:\w+\ ){{1,2}}on\ ) | (?:we|this\ (?:web)?site)\ uses?\ cookies
      | copyright\ (?:©|\(c\)|\d) | e-?mail\ to\ a\ friend | https?://\S+$ | the\ post\ .*\ appeared\ first )
    | ©
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CREDITS = (
    "all rights reserved",
    "contributed to this report",
    "contributed to this story",
    "contributed reporting",
    "material may not be published",
)
_CLAUSE_END = re.compile(r"[,;:，；](?!\d)| [–—-] ")
_FEWEST_CHARACTERS = 12


def split_sentences(text: str) -> Iterator[str]:
    """The sentences in order, each a substring of the text. A line break always ends one."""
    start = 0
    for stop in _BREAK.finditer(text):
        if stop[1] is None or _ends_sentence(text, stop):
            if sentence := text[start : stop.end()].strip():
                yield sentence
            start = stop.end()
    if sentence := text[start:].strip():
        yield sentence


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if stop[1].islower():
        return False
    if stop[0] != ".":
        return True
    word = text[max(0, stop.start() - 12) : stop.start()].lower()
    word = _WORD_BREAK.split(word)[-1]
    if word in _TITLES:
        return False
    if word in _ABBREVIATIONS or _INITIALS.fullmatch(word):
        following = _NEXT_WORD.match(text, stop.end())
        return following is not None and following[1] in _OPENING_WORDS
    return True


def body_sentences(text: str) -> Iterator[str]:
    """The sentences without datelines, bylines, credits and appeals to the reader."""
    for sentence in split_sentences(text):
        if dateline := _DATELINE.match(sentence):
            sentence = sentence[dateline.end() :]
        if sentence and not _BOILERPLATE.match(sentence) and not any(map(sentence.lower().__contains__, _CREDITS)):
            yield sentence


def is_whole(sentence: str) -> bool:
    """False for a heading, a sign-off, a table's row or a sentence that a feed cut short."""
    bare = sentence.rstrip(_CLOSERS + " ")
    return len(bare) >= _FEWEST_CHARACTERS and bare[-1] in ".!?。！？।؟" and not bare.endswith("...")


def shorten(text: str, limit: int) -> str:
    """The text if it fits, else its start up to the end of a clause or, failing that, of a word."""
    if len(text) <= limit:
        return text
    clause_ends = [end.start() for end in _CLAUSE_END.finditer(text, limit // 2, limit + 1)]
    if clause_ends:
        return text[: clause_ends[-1]].rstrip()
    cut = text.rfind(" ", limit // 2, limit + 1)
    return re.sub(
        r"(?: (?:an?|the|and|or|of|to|in|on|at|by|for|from|with|as|that))+$", "", text[: cut if cut > 0 else limit]
    )
