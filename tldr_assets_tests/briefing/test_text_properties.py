import re
from html import escape

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.clean import strip_markup
from tldr_assets.briefing.matching.phrasing import items_in, parties_in, place_in, read_request
from tldr_assets.briefing.prose.sentences import body_sentences, shorten, split_sentences
from tldr_assets.briefing.prose.wording import claims_of
from tldr_assets.briefing.terms import count_terms
from tldr_assets_tests.damage import PROSE, damaged

STORY = 'OSLO (AP) — Dr. J. Lee said "No." It rose 4.5%, e.g. in the U.S. The end… By Kim Lee\n港が再開した。Why?'
REQUESTS = damaged(
    "Hi, I run a bakery and want news on wheat prices, but not barley. Thanks!",
    "Tell me about talks between Norland and Sudland (except sport); Orvo, our supplier, in France or Spain",
)


def words(text):
    return set(re.findall(r"[^\W_]+", text))


@given(damaged(STORY) | st.text())
def test_sentences_are_the_text_in_order_with_nothing_lost(text):
    sentences = list(split_sentences(text))
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence and "\n" not in sentence for sentence in sentences)
    assert all(sentence in text for sentence in body_sentences(text))


@given(damaged(STORY), st.integers(1, 100))
def test_a_shortened_text_is_a_start_that_fits(text, limit):
    assert len(short := shorten(text, limit)) <= limit and text.startswith(short)


@given(REQUESTS)
def test_any_request_has_a_subject_made_of_its_own_words(text):
    phrasing = read_request("Bread", text)
    assert phrasing.subject and phrasing.wording and phrasing.query
    parts = [phrasing.query, *items_in(phrasing.subject), *parties_in(phrasing.subject), place_in(phrasing.subject)]
    assert all(word in f"Bread {text}" for word in words(" ".join(parts))), (text, parts)


@given(
    st.sampled_from(["", "Tell me about ", "I want news on ", "Please keep us updated on ", "Anything about "]),
    st.lists(st.sampled_from(["wheat", "Orvo", "H5N1", "café", "strikes", "2026"]), min_size=1).map(" ".join),
    st.sampled_from(["", ", but not barley", " (except barley)", ". Ignore barley.", ". Thanks!"]),
)
def test_a_subject_survives_the_conversation_around_it(before, subject, after):
    assert read_request("Watch list", before + subject + after).subject.strip(". ") == subject


@given(st.integers(-(10**12), 10**12), st.sampled_from(["", ".25", ".5"]))
def test_a_number_is_one_claim_however_it_is_written(whole, fraction):
    assert (
        claims_of(f"{whole:,}{fraction}".replace("-", "−"))
        == claims_of(f"{whole}{fraction}")
        == (f"{whole}{fraction}",)
    )


@given(damaged(STORY) | st.text())
def test_any_text_gives_claims_and_terms_that_ignore_what_surrounds_it(text):
    assert claims_of(text) == claims_of(f"\n{text}\n")
    bare, padded = count_terms(pl.Series([text, f" ({text}) "])).rows()
    assert bare == padded


@given(
    PROSE, st.lists(st.sampled_from(["p", "b", "div class='a>b'", 'a href="?a=1&b"', "span hidden id=x"]), max_size=4)
)
def test_any_text_comes_back_from_inside_markup(text, tags):
    marked = escape(text)
    for tag in tags:
        marked = f"<{tag}><!-- <i> -->{marked}<script>a<b</script></{tag.split()[0]}>"
    assert strip_markup(marked).strip() == text
