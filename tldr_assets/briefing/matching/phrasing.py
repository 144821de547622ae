"""Tells a request's subject from the conversation around it. Text that no rule recognises is all subject."""

import re
from functools import reduce
from typing import NamedTuple


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_SPEAKER = r"(?:I|we)(?:['’](?:d|m|re))?"
_HEDGE = _any_of("am are would also really mainly mostly only just especially particularly always do")
_WISH = _any_of(r"want need like love wish care follow track monitor watch cover interested curious looking")
_ORDER = rf"{_any_of('tell send keep let alert notify show give update inform warn brief email find')} (?:me|(?-i:us))"
_FILLER = _any_of(
    """to be kept keep stay get receive see read hear know learn find out informed updated posted told alerted notified
    up date track an? any all the every anything everything whatever something news updates? reports? stories articles
    information coverage alerts? developments latest new important major there is that has have do related relating"""
)
_LEAD_IN = _any_of("about on of in for with regarding concerning involving mentioning around if when whenever whether")
_TO_THE_POINT = rf"(?:{_FILLER} )*(?:{_LEAD_IN}|relat(?:ed|ing) to)\b(?: (?:any|all)\b)?"
_ASKING = re.compile(
    rf"(?:\b(?:{_SPEAKER} (?:{_HEDGE} )*{_WISH}|(?:(?:can|could) you )?(?:please )?{_ORDER})"
    rf"|(?P<joined>\b(?:and|so) (?:{_HEDGE} )*{_WISH})|^(?:interested|looking))\b(?: {_TO_THE_POINT})*"
    rf"|^(?:(?:any|all|the|latest) )*(?:anything|everything|news|updates|stories|articles) {_TO_THE_POINT}",
    re.IGNORECASE,
)
_ABOUT_SELF = re.compile(r"(?:I|we|my|our|as an?)(?:['’]\w+)? ", re.IGNORECASE)
_REFUSAL = re.compile(
    rf"(?:\b(?:but )?{_SPEAKER} (?:(?:am|are) )?(?:not interested|(?:do not|don['’]t) (?:want|need|care))"
    r"|\bbut (?:not|no|nothing)|[,(] ?(?:not|excluding|except)|\bnothing (?:about|on)"
    r"|^(?:please )?(?:not interested|skip|ignore|exclude|leave out))\b"
    r"(?:[^()]*\)|.*?(?=, (?:but|just|only)\b|$))",
    re.IGNORECASE,
)
_COURTESY = re.compile(r"^(?:hi|hello)\b[,!.]|\b(?:please|thanks(?! to)|thank you)\b[,!.]?", re.IGNORECASE)
# Spared where it is part of a name: `News Corp`, `New Zealand`.
_PADDING_WORD = _any_of(
    """anything everything news new latest updates stories articles involving regarding concerning related including
    especially around near keep"""
)
_PADDING = re.compile(rf"\b{_PADDING_WORD}\b|^(?i:{_PADDING_WORD})\b(?! [A-Z])")
_POINTS_BACK = re.compile(r"\b(?:it|them|us|me|my|our|their|its)\b")
_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!\b[A-Z]\.) ")
_LABEL = re.compile(
    r"\b"
    + _any_of(
        r"""my our the daily weekly morning watch list watchlist request topic query search alerts? news feed brief
        briefing report updates? misc other general stuff untitled test new default (?-i:[a-z]?\d+|[A-Z]\b)"""
    )
    + r"[\d_]*\b",
    re.IGNORECASE,
)
_IN_A_PLACE = re.compile(r".* (?:in|near|across) (.+)")
_NAME = r"(?:the )?([A-Z][\w.'’-]{0,40}+(?: [A-Z][\w.'’-]{0,40}+){0,7})"
_TWO_PARTIES = re.compile(rf"\bbetween {_NAME} and {_NAME}|{_NAME}–{_NAME}")
# What a name is to the reader: `Orvo Systems, our supplier` or `our supplier Orvo Systems`.
_ROLE = r"(?:(?:one of )?(?:[Oo]ur|[Mm]y)(?: [a-z]+){1,3})"
_ASIDE = re.compile(
    rf"\b[A-Z]\w*(?P<after>(?:,| ?\() ?(?:(?:which|who) is )?{_ROLE}(?:[,)]|(?=[.;!]|$)))"
    r"|\b(?P<before>(?:[Oo]ur|[Mm]y)(?: main)? (?:supplier|customer|client|competitor|rival|partner)s?,? )[A-Z]"
)
_LIST_BREAK = re.compile(r"[,;:]| (?:and|or|such as) ")
# In words. The commas of a longer text part clauses.
_LONGEST_LIST = 14
_BETWEEN_NAMES = ("the", "of", "and", "or")
_LETTER = re.compile(r"[^\W_]")


class Phrasing(NamedTuple):
    subject: str
    heading: str = ""
    background: str = ""

    @property
    def wording(self) -> str:
        """Where the words to search for come from."""
        return _PADDING.sub("", _join([self.heading, self.subject])).strip() or self.subject

    @property
    def query(self) -> str:
        return _join([self.heading, self.background, self.subject])


def read_request(title: str, text: str) -> Phrasing:
    """`I run a bakery and want news on wheat prices` has the subject `wheat prices` and background `I run a bakery`."""
    asked, told = [], []
    for sentence in _SENTENCE_END.split(" ".join(text.split())):
        before, subject = _split(_without(_COURTESY, _without(_REFUSAL, sentence)).strip())
        told.append(before)
        asked.append(subject)
    subject, background = (_join(asked), _join(told)) if _join(asked) else (_join(told), "")
    while aside := _ASIDE.search(subject):
        start, end = aside.span("after" if aside["after"] else "before")
        subject, background = _parted(subject[:start], subject[end:]), _join([background, subject[start:end]])
    if _POINTS_BACK.search(subject):
        subject, background = _join([background, subject]), ""
    if not _LETTER.search(_PADDING.sub("", subject.lower())):
        return Phrasing(title if _adds_meaning(title, "") else subject or title)
    return Phrasing(subject, f"{title}:" if _adds_meaning(title, subject) else "", background)


def items_in(subject: str) -> list[str]:
    """The things that a subject such as `Earthquakes, floods and wildfires` lists; else just the subject."""
    if len(subject.split()) > _LONGEST_LIST or " between " in f" {subject.partition(',')[0]}":
        return [subject]
    return parts_of(subject)


def parts_of(subject: str) -> list[str]:
    """Its items or clauses."""
    return [part.strip(" .") for part in _LIST_BREAK.split(subject) if _LETTER.search(part)] or [subject]


def parties_in(subject: str) -> list[str]:
    """The two names in `Talks between Norland and Sudland` or `Norland–Sudland talks`; none if it has no such pair."""
    found = _TWO_PARTIES.search(subject)
    return [name for name in found.groups() if name] if found else []


def place_in(subject: str) -> str:
    """The names that close a subject such as `Strikes in France or Spain`; empty if there are none."""
    found = _IN_A_PLACE.match(subject)
    names = [word for word in re.findall(r"\w+", found[1]) if word not in _BETWEEN_NAMES] if found else []
    return " ".join(names) if all(name[0].isupper() for name in names) else ""


def _split(sentence: str) -> tuple[str, str]:
    """What a sentence says of the reader, and what it asks for."""
    about_self = _ABOUT_SELF.match(sentence)
    for asking in _ASKING.finditer(sentence):
        # "and need" asks for something only if the reader is the one speaking.
        if about_self or not asking["joined"]:
            before, after = sentence[: asking.start()], sentence[asking.end() :]
            return (before, after) if about_self else ("", f"{before} {after}")
    return (sentence, "") if about_self else ("", sentence)


def _without(pattern: re.Pattern[str], text: str) -> str:
    return reduce(_parted, pattern.split(text))


def _parted(before: str, after: str) -> str:
    """What stood between two words may have been all that parted them."""
    return before + " " * (before[-1:].isalnum() and after[:1].isalnum()) + after


def _adds_meaning(title: str, text: str) -> bool:
    """Whether the title is more than a label, such as `Watch list 2`, or a repeat of the text's words."""
    words = set(re.findall(r"[^\W_]+", _LABEL.sub("", title).casefold()))
    return not words <= set(re.findall(r"[^\W_]+", text.casefold()))


def _join(parts: list[str]) -> str:
    return " ".join(part.strip(" ,") for part in parts if _LETTER.search(part))
