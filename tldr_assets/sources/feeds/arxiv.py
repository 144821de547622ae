"""arXiv's daily listings and search API, which are feeds with a few habits of their own."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from tldr_assets.errors import InputError
from tldr_assets.sources.feeds.entries import Entry

_PAPER = re.compile(r"(?:oai:arXiv\.org:|https?://arxiv\.org/abs/)(.+?)(?:v\d+)?")
_PREAMBLE = re.compile(r"arXiv:\S{1,60}\s+Announce Type:\s*\S+\s+Abstract:\s*")
_CATEGORIES = re.compile(r"(?:astro-ph|cond-mat|cs|econ|eess|gr-qc|hep-\w+|math(?:-ph)?|nlin|nucl-\w+|physics|q-bio"
                         r"|q-fin|quant-ph|stat)(?:\.[\w-]+)?")  # fmt: skip


def url_for(wanted: str) -> str:
    """The daily listing of categories such as `cs.AI+cs.CL`, or else the newest results of a search."""
    if all(_CATEGORIES.fullmatch(each) for each in wanted.split("+")):
        return f"https://rss.arxiv.org/atom/{wanted}"
    search = {"search_query": wanted, "sortBy": "submittedDate", "sortOrder": "descending", "max_results": 100}
    return f"https://export.arxiv.org/api/query?{urlencode(search)}"


def tidy(entry: Entry, given: Any) -> Entry:
    """A paper has one id and link in every listing and version, so a cross-list or a replacement is no new item."""
    if "arxiv.org/api/errors" in entry.id:
        raise InputError(f"answered with an error: {entry.text[:200]}")
    if not (paper := _PAPER.fullmatch(entry.id)):
        return entry
    return replace(
        entry,
        id=f"arXiv:{paper[1]}",
        link=f"https://arxiv.org/abs/{paper[1]}",
        text=" ".join(_PREAMBLE.sub("", entry.text, count=1).split()),
        outlet="arXiv",
        details=entry.details | {name: given.get(f"arxiv_{name}", "") for name in ("doi", "announce_type")},
    )


def next_start(feed: Any, entries: int) -> int | None:
    start, total = (str(feed.get(f"opensearch_{name}")) for name in ("startindex", "totalresults"))
    if entries and "arxiv.org/api/" in feed.get("id", "") and re.fullmatch(r"\d{1,9} \d{1,9}", f"{start} {total}"):
        return int(start) + entries if int(start) + entries < int(total) else None
    return None


def page_url(url: str, start: int) -> str:
    parts = urlsplit(url)
    return parts._replace(query=urlencode(dict(parse_qsl(parts.query)) | {"start": str(start)})).geturl()
