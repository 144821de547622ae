"""Landed versions as articles to read: the latest of each, as plain text with a line per paragraph."""

import html
import re
from html.entities import html5
from itertools import pairwise

import polars as pl

from tldr_assets.tables.intake import CONTENT

_BLOCKS = (
    "p|div|br|hr|li|ul|ol|dl|dt|dd|h[1-6]|tr|table|thead|tbody|tfoot|caption|blockquote|pre|section|article|header"
    "|footer|aside|nav|main|figure|figcaption|html|head|body|title|center"
)
_INLINE = "a|b|i|u|s|q|em|strong|span|font|small|big|sub|sup|code|tt|abbr|cite|mark|time|ins|del|td|th"
_VOID = "br|hr|col|img|meta|link|wbr|input|source"
_ATTRIBUTES = r"""(?:\s+[\w:.-]++(?:\s*=\s*(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)["']?)?)*+\s*/?"""
_TAG = re.compile(rf"<(/?)([a-zA-Z][\w:-]*+)({_ATTRIBUTES})>")
_HIDDEN = re.compile(r"<!--|<(script|style|head|noscript|svg)(?=[\s>])", re.IGNORECASE)
_DECLARATION = re.compile(r"<!doctype[^<>]*>|<\?xml[^<>]*>|<!\[CDATA\[|\]\]>", re.IGNORECASE)
# With its semicolon only: html.unescape alone would read the link ?a=1&copy=2 as holding ©.
_ENTITY = re.compile(r"&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]\w{1,31});")
_MAY_HAVE_MARKUP = r"<[a-zA-Z/!?]|&#?\w+;"
# Joiners (U+200C, U+200D) stay: Persian, Indic scripts and emoji are spelt with them.
_CONTROLS = r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u00ad\u200b\u202a-\u202e\u2066-\u2069\ufeff]"
_COLOUR_CODES = r"\x1b\[[0-9;]*m"
_SENTENCE_END = re.compile(r"[.!?…:。！？؟।][\"'”’»)\]」]*$")
_DANGLING = re.compile(r"(,|\s(the|an?|of|to|and|or|in|on|at|by|for|from|with|that))$")
_LIST_ITEM = re.compile(r"([-*•–]|\d{1,2}[.)])\s")
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
# Text is wrapped at a width that fits a terminal or a mail.
_WRAP_WIDTHS = range(30, 133)


def clean_articles(raw_content: pl.DataFrame) -> pl.DataFrame:
    item = ["day", "content_id"]
    # By the source's own time where every version has one, so that an old version that lands late doesn't win.
    dated = pl.col("published_at").is_not_null().all().over(item)
    latest = (
        raw_content.sort(pl.when(dated).then("published_at"), "revision")
        .with_columns(revisions=pl.len().over(item))
        .unique(item, keep="last")
    )
    articles = latest.with_columns(
        _one_line(_plain(latest["title"])),
        _paragraphs(_plain(latest["text"])),
        _one_line(_plain(latest["source"])),
    )
    wording = pl.when(pl.col("text") != "").then("text").otherwise("title")
    first = pl.col("content_id").first().over("day", "wording")
    return CONTENT.conform(
        articles.sort("published_at", "content_id", nulls_last=True)
        .with_columns(wording=wording)
        .with_columns(reprint_of=pl.when((first != pl.col("content_id")) & (pl.col("wording") != "")).then(first))
    )


def strip_markup(text: str) -> str:
    """Tags out and entities decoded, once. A blank line stands where a block began or ended."""
    text = _DECLARATION.sub("", _without_hidden(text)) if "<" in text else text
    closed = {tag[2].lower() for tag in _TAG.finditer(text) if tag[1]}

    def replace(tag: re.Match[str]) -> str:
        name, attributes = tag[2].lower(), tag[3].strip()
        block = re.fullmatch(_BLOCKS, name)
        # A lone <BP>, <F> or <Acme Corp> is a ticker or a name; a real tag is closed, has a value, or needs no end.
        lone = re.fullmatch(f"{_VOID}|p|li", tag[2] if not closed else name) and not attributes
        # Among other tags, one of HTML's own in lower case has only lost its end, as in an excerpt.
        cut_off = closed and not attributes and re.fullmatch(f"{_BLOCKS}|{_INLINE}", tag[2])
        valued = "=" in attributes and (block or re.fullmatch(f"{_INLINE}|{_VOID}|iframe", name))
        paired = name in closed and (not attributes or "=" in attributes)
        if not (lone or cut_off or valued or paired or attributes == "/"):
            return tag[0]
        return "\n\n" if block else " " if name in ("td", "th") else ""

    return _ENTITY.sub(_decode, _TAG.sub(replace, text))


def _without_hidden(text: str) -> str:
    """Comments, scripts and styles go with what they hold, provided that they end."""
    kept, at, endless = [], 0, set()
    for start in _HIDDEN.finditer(text):
        ending = f"</{start[1].lower()}\\s*>" if start[1] else "-->"
        if start.start() < at or ending in endless:
            continue
        if end := re.compile(ending, re.IGNORECASE).search(text, start.end()):
            kept.append(text[at : start.start()])
            at = end.end()
        else:
            endless.add(ending)
    return "".join([*kept, text[at:]])


def _decode(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(f"{entity[1]};", entity[0])


def _plain(texts: pl.Series) -> pl.Series:
    texts = texts.fill_null("")
    marked = texts.str.contains(_MAY_HAVE_MARKUP).arg_true()
    if marked.len():
        texts = texts.scatter(marked, [strip_markup(text) for text in texts.gather(marked)])
    return texts.str.replace_all(f"{_COLOUR_CODES}|{_CONTROLS}", "")


def _one_line(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(r"\s+", " ").str.strip_chars()


def _paragraphs(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]", "\n")
    wrapped = texts.str.contains(r"\S[ \t]*\n\S").arg_true()
    if wrapped.len():
        texts = texts.scatter(wrapped, [_unwrap(text) for text in texts.gather(wrapped)])
    return texts.str.replace_all(r"[^\S\n]{2,}|[^\S\n ]", " ").str.replace_all(r" ?\n[\n ]*", "\n").str.strip_chars()


def _unwrap(text: str) -> str:
    """Join the lines that were broken only because they were full."""
    lines = [line.rstrip() for line in text.split("\n")]
    width = max(map(len, lines))
    margin = min(len(line) - len(line.lstrip()) for line in lines[1:] if line)
    full = [line for line in lines[:-1] if len(line) > 0.7 * width]
    # In wrapped text most full lines stop in mid-sentence, and some go on in lower case.
    is_wrapped = (
        width in _WRAP_WIDTHS
        and 2 * sum(not _SENTENCE_END.search(line) for line in full) > len(full)
        and any(line and not line.lstrip()[0].isupper() for line in lines[1:])
    )
    # A wire story's first line is short once its dateline is gone. Under a heading, an indented paragraph would begin.
    indented = any(len(line) - len(line.lstrip()) > margin for line in lines[1:] if line)
    cut_first = indented and not _SENTENCE_END.search(lines[0])
    parts = [lines[0]]
    for at, (above, line) in enumerate(pairwise(lines)):
        words = line.lstrip()
        if not above or not words or _LIST_ITEM.match(words):
            joined = False
        elif words[0].islower() and not _SENTENCE_END.search(above):
            joined = True
        else:
            was_full = len(above) + 1 + len(words.partition(" ")[0]) > 0.85 * width
            goes_on = was_full or (cut_first and at == 0) or bool(_DANGLING.search(above[-8:]))
            joined = is_wrapped and goes_on and len(line) - len(words) <= margin
        gap = "" if joined and _UNSPACED.match(words) and _UNSPACED.match(above[-1]) else " "
        parts += [gap if joined else "\n", words]
    return "".join(parts)
