import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.clean import strip_markup
from tldr_assets.errors import InputError
from tldr_assets.sources.feeds.entries import as_html
from tldr_assets.sources.feeds.parse import parse_feed
from tldr_assets_tests.sites import rss

WHEN = "2026-03-09T15:30:00Z"
LINK = "https://example.org/1"
FORMATS = {
    "rss": rss({"title": "Café opens", "link": LINK, "description": "<p>At noon.</p>", "pubDate": WHEN}),
    "atom": f"""<feed xmlns="http://www.w3.org/2005/Atom"><title>Gazette</title><entry><title>Café opens</title>
        <link href="{LINK}"/><summary>At</summary><published>{WHEN}</published><updated>2026-04-01T00:00:00Z</updated>
        <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>At noon.</p></div></content>
        </entry></feed>""",
    "rdf": f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
        xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Gazette</title></channel><item><link>{LINK}</link>
        <title>Café opens</title><description>At noon.</description><dc:date>{WHEN}</dc:date></item></rdf:RDF>""",
    "json": json.dumps(
        {
            "title": "Gazette",
            "items": [
                {"id": 1, "url": LINK, "title": "Café opens", "content_text": "At noon.", "date_published": WHEN}
            ],
        }
    ),
}


def read(body, content_type=""):
    feed = parse_feed(body, content_type)
    return feed.title, [(strip_markup(e.title), strip_markup(e.text).strip(), e.link, e.when) for e in feed.entries]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_entry(name, encoding):
    assert read(FORMATS[name].encode(encoding)) == ("Gazette", [("Café opens", "At noon.", LINK, WHEN)])


@pytest.mark.parametrize(
    ("start", "content_type"),
    [('\n <?xml version="1.0" encoding="windows-1251"?>', "text/xml"), ("", "text/html; charset=windows-1251")],
)
def test_the_encoding_comes_from_the_feed_or_its_header(start, content_type):
    assert read((start + rss(title="Новости")).encode("cp1251"), content_type)[0] == "Новости"


@pytest.mark.parametrize(
    "title",
    [
        '<title type="html"><![CDATA[Using &lt;dialog&gt; in R&amp;D, &lt;b&gt;now&lt;/b&gt;]]></title>',
        "<title>Using &lt;dialog&gt; in R&amp;D, &lt;b&gt;now&lt;/b&gt;</title>",
    ],
)
def test_a_title_that_speaks_of_markup_keeps_it_as_text(title):
    atom = f'<feed xmlns="http://www.w3.org/2005/Atom"><entry>{title}</entry></feed>'
    assert read(atom.encode())[1][0][0] == "Using <dialog> in R&D, <b>now</b>"


@given(st.lists(st.sampled_from(["<b>", "</b>", "<", ">", "&", "amp;", "&lt;", "<!--", "-->", "a", " "])).map("".join))
def test_plain_text_survives_the_removal_of_markup(text):
    assert strip_markup(as_html(text)) == text


def test_a_bare_ampersand_an_html_entity_and_half_a_character_are_forgiven():
    body = rss({"title": "X"}, {"title": "Two"}).replace("X", "R & D caf&eacute;&#55357;").encode()
    assert [title for title, *_ in read(body)[1]] == ["R & D café", "Two"]


def test_an_authors_job_title_is_not_the_headline():
    body = b"<rss><channel><item><title>News</title><author><title>Editor</title></author></item></channel></rss>"
    assert read(body)[1][0][0] == "News"


def test_an_entity_never_reads_a_file(tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2")
    body = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{secret.as_uri()}">]>' + rss({"title": "X"}).replace("X", "A &x;")
    assert "hunter2" not in repr(parse_feed(body.encode()))
    secret.write_text(rss({"title": "hunter2"}))
    with pytest.raises(InputError, match="is not a feed"):
        parse_feed(str(secret).encode())


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "empty"),
        ("<!DOCTYPE html><html><body>Log in</body></html>", "is a web page"),
        ('{"error": "no"}', "not a JSON Feed"),
        ('{"items": [{"title": "A"', "cut short"),
        ('{"items": ' + "[" * 5000 + "]" * 5000 + "}", "200 levels"),
        ("<rss>" + "<a>" * 300, "200 levels"),
        (rss(*[{"title": "A"}] * 20_001), "20,000 items"),
        (f'<!DOCTYPE rss [\n<!ENTITY a "{"a" * 50_000}">\n]><rss>{"&a;" * 5000}</rss>', "entities"),
    ],
    ids=lambda value: value[:16],
)
def test_what_is_no_feed_or_is_past_a_limit_is_named(body, cause):
    with pytest.raises(InputError, match=cause):
        parse_feed(body.encode())


@given(st.sampled_from(list(FORMATS.values())), st.integers(0, 400), st.integers(0, 40), st.binary(max_size=4))
def test_a_damaged_feed_is_read_or_named_and_gains_no_entries(feed, at, lost, noise):
    with suppress(InputError):
        assert len(parse_feed(feed.encode()[:at] + noise + feed.encode()[at + lost :]).entries) <= 1
