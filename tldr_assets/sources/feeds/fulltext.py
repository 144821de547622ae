"""The whole article, for a feed that gives only teasers."""

import re

from tldr_assets.briefing.clean import strip_markup
from tldr_assets.errors import InputError
from tldr_assets.sources.feeds.entries import as_html
from tldr_assets.sources.readers.page import extract_article
from tldr_assets.sources.records import MAX_ITEM_BYTES, TOO_LARGE

_MAX_PAGE_BYTES = 10_000_000


def full_text(page: bytes, content_type: str, teaser: str, *, keep_teaser: bool) -> str:
    """The text to land. Where the teaser has landed before, keeping its words makes this a revision of it."""
    if content_type and "html" not in content_type.lower():
        raise InputError("is not a web page")
    if len(page) > _MAX_PAGE_BYTES:
        raise InputError("is over the limit of 10 MB for a page")
    article, lead = extract_article(page), strip_markup(teaser).strip()
    if len(article.encode()) > MAX_ITEM_BYTES - len(teaser.encode()):
        raise InputError(TOO_LARGE)
    if len(_words(article)) <= len(_words(lead)):  # such as a paywall's notice
        return teaser
    text = as_html(article.replace("\n", "\n\n"))
    return f"{teaser}\n\n{text}" if keep_teaser and _words(teaser) not in _words(article) else text


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
