import json
from contextlib import suppress
from datetime import date
from xml.sax.saxutils import escape, quoteattr
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.clean import strip_markup
from tldr_assets.errors import InputError
from tldr_assets.settings.feeds import FeedSource
from tldr_assets.sources.feeds.entries import as_article
from tldr_assets.sources.feeds.fulltext import full_text
from tldr_assets.sources.feeds.links import settle_links
from tldr_assets.sources.feeds.opml import is_opml, read_opml
from tldr_assets.sources.feeds.parse import parse_feed
from tldr_assets_tests.damage import PROSE, damaged, reshaped
from tldr_assets_tests.sources.feeds.test_parse import FORMATS
from tldr_assets_tests.sources.test_file_properties import PAGE, TODAY, assert_can_land

URL = "https://example.org/feed?token=s3cretvalue"
ARXIV = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">
<id>http://arxiv.org/api/x</id><opensearch:totalResults>9</opensearch:totalResults><opensearch:startIndex>0
</opensearch:startIndex><entry><id>http://arxiv.org/abs/2603.1v2</id><title>Dams</title><category term="cs.AI"/>
<summary>arXiv:2603.1v2 Announce Type: new Abstract: On dams.</summary><author><name>K</name></author></entry></feed>"""
OPML = '<opml><outline><outline title="A &amp; B" xmlUrl="https://a.test/?a=1&b=2"/></outline></opml>'


def assert_lands_or_is_named(body):
    with suppress(InputError):
        feed = settle_links(parse_feed(body), URL, URL)
        entries = [entry for entry in feed.entries if entry.title or entry.text]
        assert_can_land(
            as_article(each, each.dated(ZoneInfo("UTC"), TODAY), date.min, "feed", feed.title) for each in entries
        )


@given(st.lists(PROSE, min_size=1, max_size=3), st.sampled_from(["utf-8", "utf-16"]))
def test_any_plain_title_comes_back_from_atom_and_json(titles, encoding):
    entries = "".join(f"<entry><title>{escape(title)}</title></entry>" for title in titles)
    atom = f'<?xml version="1.0" encoding="{encoding}"?><feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'
    for body in (atom, json.dumps({"items": [{"title": title} for title in titles]})):
        assert [strip_markup(entry.title) for entry in parse_feed(body.encode(encoding)).entries] == titles


def test_a_feed_whose_entries_are_all_unreadable_does_not_look_quiet():
    with pytest.raises(InputError, match="badly formed"):
        parse_feed(FORMATS["atom"].replace("é", "e").encode("utf-16"))


@given(damaged(*(feed.encode() for feed in [*FORMATS.values(), ARXIV])))
def test_a_damaged_feed_gives_articles_or_is_named(body):
    assert_lands_or_is_named(body)


@given(
    reshaped(
        {"title": "A", "items": [json.loads(FORMATS["json"])["items"][0] | {"tags": ["a"], "authors": [{"name": "K"}]}]}
    )
)
def test_a_json_feed_with_fields_of_any_kind_gives_articles_or_is_named(document):
    assert_lands_or_is_named(json.dumps(document).encode())


@given(damaged(PAGE.encode()))
def test_a_damaged_page_never_gives_less_than_the_teaser(page):
    assert len(full_text(page, "text/html", "The harbour reopened", keep_teaser=True)) >= len("The harbour reopened")


@pytest.fixture(scope="module")
def opml(tmp_path_factory):
    return tmp_path_factory.mktemp("opml") / "feeds.xml"


@given(st.lists(PROSE, min_size=1, max_size=3), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_names_and_addresses_come_back_from_opml(opml, names, encoding):
    feeds = [FeedSource(url=f"https://a.test/?q={name}", name=name) for name in names]
    outlines = "".join(f"<outline text={quoteattr(feed.name)} xmlUrl={quoteattr(feed.url)}/>" for feed in feeds)
    opml.write_text(f"<opml><body>{outlines}</body></opml>", encoding)
    assert is_opml(opml) and read_opml(opml) == feeds


@given(damaged(OPML.encode(), OPML.encode("utf-16")))
def test_damaged_opml_gives_feeds_or_is_named(opml, data):
    opml.write_bytes(data)
    try:
        assert not is_opml(opml) or all(feed.origin for feed in read_opml(opml))
    except InputError as error:
        assert opml.name in str(error)


@given(st.text(":/?#@[]%ab1", max_size=6))
def test_a_feeds_password_is_never_taken_for_its_host(marks):
    assert "hush" not in FeedSource(url=f"https://hush:{marks}hush@a.test/feed").origin
