import re
from dataclasses import replace
from datetime import UTC, datetime
from email import message_from_bytes, policy
from email.headerregistry import Address

import feedparser
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tldr_assets.briefing.report.document import Funnel, Outlet, Problem
from tldr_assets.briefing.report.edition import Edition
from tldr_assets.delivery.atom import render_atom
from tldr_assets.delivery.chat import render_chat
from tldr_assets.delivery.mail import compose_mail
from tldr_assets.delivery.message import subject
from tldr_assets_tests.reports import entry, report, report_saying

ADDRESS = Address("", "ana", "example.org")
HEADERS = {"Subject", "From", "To", "Date", "Message-ID", "Auto-Submitted", "MIME-Version", "Content-Type"}
FAILED = (Problem("Gazette", "answered 500", kind="failed"),)


def edition(document):
    return Edition(1, document.day, datetime(2026, 3, 9, 7, tzinfo=UTC), document, {})


def received(document):
    data = compose_mail(edition(document), ADDRESS, ADDRESS).as_bytes()
    assert len(data) < 100_000 and data.isascii() and max(map(len, data.splitlines())) < 998
    return message_from_bytes(data, policy=policy.default)


def part(mail, kind):
    return mail.get_body((kind,)).get_content()


def test_the_subject_has_the_top_story_and_the_counts():
    second = entry(rank=2, story_id="s2", status="update", headline="Other")
    assert subject(report(second, entry())) == "Port reopens (1 new, 1 update)"
    assert subject(report(entry(), problems=FAILED)) == "[Incomplete] Port reopens (1 new)"
    assert subject(report()).startswith("A quiet day")


def test_a_broken_source_is_no_quiet_day_in_any_channel():
    broken = report(funnel=Funnel(0, 0, 0, 0), problems=FAILED)
    mail, (item,) = received(broken), feedparser.parse(render_atom("ana", "", [edition(broken)])).entries
    assert mail["Subject"].startswith("No input could be read") and item.title == mail["Subject"]
    for text in (part(mail, "plain"), part(mail, "html"), render_chat(broken), item.content[0].value):
        assert "Gazette answered 500" in text and "quiet" not in text and "Nothing found" not in text


@pytest.mark.parametrize("words", ["The port reopened. ", "Порт снова открыт. "])
def test_a_long_edition_is_cut_from_the_end_and_says_so(words):
    entries = [
        entry(rank=at, story_id=f"s{at}", headline=f"Story {at}.", sentences=(words * 30,)) for at in range(1, 201)
    ]
    mail, chat = received(report(*entries)), render_chat(report(*entries))
    assert len(chat) <= 4000
    for text in (part(mail, "plain"), part(mail, "html"), chat):
        shown = sorted({int(number) for number in re.findall(r"Story (\d+)\.", text)})
        assert shown == list(range(1, len(shown) + 1)) and len(shown) > 5
        assert f"{200 - len(shown)} more stories didn" in text


def test_no_field_can_make_a_message_too_large():
    huge = report_saying("word " * 50_000, "https://gazette.example/" + "a" * 200_000)
    assert "Earlier" in part(received(huge), "html")
    assert len(render_chat(huge)) <= 4000


@settings(max_examples=15)
@given(st.text(min_size=1))
@example("Hi\r\nBcc: eve@example.org\r\n\r\nBody")
@example("=?utf-8?q?Hi=0D=0ABcc:_eve@example.org?=")
@example("]]><x>\x00\x0b\ufffe")
def test_any_text_leaves_headers_and_feeds_whole(text):
    mail = received(report_saying(text))
    assert set(mail.keys()) == HEADERS and "\n" not in mail["Subject"]
    assert not feedparser.parse(render_atom(text, "", [edition(report_saying(text))])).bozo


def test_text_pings_nobody_and_links_nowhere_in_chat():
    text = render_chat(report_saying("<!channel> @here <https://evil.example|bank> [a](b) *c* _d_", "javascript:x"))
    assert not re.search(r"<|@here|\]\(|\*c\*|_d_|javascript", text)
    linked = entry(outlets=(Outlet("A>B", "https://gazette.example/?a=1&b=|>"),))
    assert "<https://gazette.example/?a=1&amp;b=%7C%3E|A&gt;B>" in render_chat(report(linked))


def test_an_email_is_one_column_of_text_with_inline_styles(browser):
    hostile = '<img src="data:,"><script>alert(1)</script>' + "W" * 90
    document = replace(report_saying(hostile, "javascript:alert(1)"), since=report().day.replace(day=1))
    page = browser.new_page(viewport={"width": 340, "height": 700})
    page.set_content(part(received(document), "html"))
    assert page.locator("img, script, style, link, a, [class]").count() == 0
    assert hostile in page.locator("h3").first.inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 340
