"""Asking a model for a summary of each full entry, once."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

import polars as pl

from tldr_assets.briefing.prose.sentences import is_whole, shorten, split_sentences
from tldr_assets.briefing.written.support import unsupported
from tldr_assets.digest import digest
from tldr_assets.errors import TldrError
from tldr_assets.settings.writing import WritingSettings
from tldr_assets.tables.written import WRITTEN_SUMMARIES

# From a prompt to a reply. It raises a TldrError when it can't give one.
Writer = Callable[[str], str]

_PROMPT = """Summarise the article below in at most two sentences, for a reader who follows: {request}
Use only its facts, in its language, and copy names, numbers and quotations exactly. Reply with the summary alone.

Article:
{source}

Summary:"""
# After this many failures in a row the model is down, and the report shouldn't wait for it.
_PATIENCE = 3
_MOST_SENTENCES, _MOST_CHARACTERS = 3, 700
_NOT_PROSE = re.compile(r"^.*</think>|<think>.*|\s*\[\d+\]|\*\*", re.DOTALL)
_PREAMBLE = re.compile(r"^(?:[^\n.]*\bsummary\b[^\n.]*:)\s*", re.IGNORECASE)


def write_summaries(
    entries: pl.DataFrame,
    content: pl.DataFrame,
    known: pl.DataFrame,
    write: Writer,
    settings: WritingSettings,
    *,
    model_version: str = "",
) -> pl.DataFrame:
    """Rows of `written_summaries`. A prompt that the `known` rows have a reply to is not sent again.

    Nothing is sent for days before `settings.since`, which keep the replies that they had.
    """
    replies: dict[str, str] = dict(known.select("digest", "reply").drop_nulls().iter_rows())
    wanted = (
        entries.filter("in_full")
        .join(content.select("day", "content_id", "title", "text").filter(pl.col("text") != ""), ["day", "content_id"])
        .sort("day", "rank", "reader", descending=[True, False, False])
    )
    early = pl.col("day") < (settings.since or date.min)
    rows, failures = _kept(wanted.filter(early), known, settings), list[str]()
    for entry in wanted.filter(~early).iter_rows(named=True):
        source = _source(entry, settings.max_characters)
        prompt = _PROMPT.format(request=entry["request"], source=source)
        key = digest(settings.endpoint, settings.model, model_version, prompt)
        if key not in replies and len(failures) < _PATIENCE:
            try:
                replies[key] = write(prompt)
                failures.clear()
            except TldrError as error:
                failures.append(str(error))
        verdict = _judge(replies[key], source) if key in replies else {"outcome": "failed", "cause": failures[-1]}
        rows.append(entry | {"model": settings.model, "digest": key, "reply": replies.get(key), "text": None} | verdict)
    return WRITTEN_SUMMARIES.conform(pl.DataFrame(rows, schema=WRITTEN_SUMMARIES.schema))


def _kept(entries: pl.DataFrame, known: pl.DataFrame, settings: WritingSettings) -> list[dict[str, Any]]:
    """The replies are checked again, since an article may have been revised."""
    replies = known.drop("text", "outcome", "cause").drop_nulls("reply")
    return [
        entry | {"text": None} | _judge(entry["reply"], _source(entry, settings.max_characters))
        for entry in entries.join(replies, ["day", "reader", "story_id", "content_id"]).iter_rows(named=True)
    ]


def _source(entry: dict[str, Any], limit: int) -> str:
    """For an update, only what is new. Otherwise the opening, and the quoted sentences wherever they stand."""
    opening = "" if entry["status"] == "update" else shorten(entry["text"], limit)
    quoted = [sentence for sentence in entry["sentences"] if sentence not in opening]
    return "\n".join(filter(None, [entry["title"], opening, *quoted]))


def _judge(reply: str, source: str) -> dict[str, str]:
    prose = " ".join(_PREAMBLE.sub("", _NOT_PROSE.sub("", reply).strip()).split())
    sentences = list(dict.fromkeys(split_sentences(prose)))[:_MOST_SENTENCES]
    # A model that runs out of tokens stops in the middle of a sentence.
    while sentences and (not is_whole(sentences[-1]) or len(" ".join(sentences)) > _MOST_CHARACTERS):
        sentences.pop()
    text = " ".join(sentences)
    if cause := unsupported(text, source) if text else "The reply has no whole sentence":
        return {"outcome": "rejected", "cause": cause}
    return {"outcome": "written", "text": text}
