"""Long runs of the marks that each parser looks for. One that took quadratic time would need minutes."""

import time
from contextlib import suppress

import pytest

from tldr_assets.briefing.clean import strip_markup
from tldr_assets.briefing.matching.phrasing import parties_in, read_request
from tldr_assets.briefing.prose.sentences import body_sentences
from tldr_assets.briefing.prose.wording import claims_of
from tldr_assets.errors import InputError
from tldr_assets.sources.feeds import arxiv
from tldr_assets.sources.feeds.entries import Entry
from tldr_assets.sources.feeds.parse import parse_feed
from tldr_assets_tests.sources.test_formats import read

LENGTH = 100_000
CPU_SECONDS = 5


def in_file(name, before="", after=""):
    return lambda text: read(name, (before + text + after).encode())


PARSERS = {
    "csv": (in_file("a.csv", "title,text\n"), ['"', 'a,"' + "b" * 50 + "\n"]),
    "json": (in_file("a.json", "["), ['{"a":', '\\"', " "]),
    "markdown": (in_file("a.md", "---\n"), ["\n", " "]),
    "cypher": (in_file("a.cql", "CREATE (n {", "})"), ["a", '\\"', "({"]),
    "feed": (lambda text: parse_feed(f"<rss><item><title>{text}</title></item></rss>".encode()), ["</a", "&#1"]),
    "arxiv": (lambda text: arxiv.tidy(Entry(id="oai:arXiv.org:1", text=text), {}), ["arXiv:"]),
    "markup": (strip_markup, ["<a ", "<!--", '<a b="', "&a"]),
    "sentences": (lambda text: [claims_of(each) for each in body_sentences(text)], [".", "By A", "1,", "A ("]),
    "request": (lambda text: parties_in(read_request("", text).wording), ["A", "A ", "A.", "all "]),
}


@pytest.mark.parametrize("name", PARSERS)
def test_a_long_run_of_one_mark_does_not_stall_it(name):
    parse, marks = PARSERS[name]
    for mark in marks:
        started = time.thread_time()
        with suppress(InputError):
            parse(mark * (LENGTH // len(mark)))
        assert time.thread_time() - started < CPU_SECONDS, mark
