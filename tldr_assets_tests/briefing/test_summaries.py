import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.prose.article import Article
from tldr_assets.briefing.prose.sentences import split_sentences
from tldr_assets.briefing.prose.summaries import choose_sentences

BUDGET = [
    "Norland's parliament passed the budget on Monday.",
    "The vote followed a long night of debate.",
    "The opposition walked out before the count.",
    "Schools get a little more than last year.",
    "Duty on diesel rises by four cents a litre.",
    "The president is expected to sign it this week.",
]


def summary(text, request="The day's news", title="", most=3, max_characters=700):
    article = Article(title, text)
    return choose_sentences(article, article.sentences, request, most=most, max_characters=max_characters)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Vane met J. R. Alder of Kestrel Inc. on Jan. 4.", "They spoke for 2.5 hours."],
        ["The U.S. Senate voted to stay in the U.N.", "It was close."],
        ['"Is it over?" she asked.', '"It is."', "Nobody cheered."],
        ["港口重新开放。", "罢工结束了。"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert list(split_sentences(" ".join(sentences))) == sentences


def test_a_neutral_request_gets_the_lead_and_sentences_on_its_subject():
    aside = '"Well, there you are," said one man.'
    sequel = "The budget now leaves parliament for Norland's president."
    assert summary(" ".join([BUDGET[0], aside, sequel, BUDGET[1]])) == [BUDGET[0], sequel, BUDGET[1]]


def test_a_specific_request_gets_the_lead_and_the_sentence_that_answers_it():
    assert summary(" ".join(BUDGET), "Diesel duties", most=2) == [BUDGET[0], BUDGET[4]]
    assert summary(" ".join(BUDGET), "Diesel duties", most=1) == [BUDGET[4]]


def test_a_long_lead_leaves_room_for_the_answer():
    lead = "Parliament passed the budget, " + "after yet another round of speeches, " * 30 + "on Monday."
    assert BUDGET[4] in summary(" ".join([lead, *BUDGET[1:]]), "Diesel duties")


def test_page_furniture_is_never_quoted():
    lines = [
        "By Ana Vane and Tom Alder.",
        "Budget night",
        f"NORHAVN, March 10 (Wire) - {BUDGET[0]}",
        "Sign up for our morning newsletter.",
        BUDGET[1],
        "Tom Alder contributed to this report.",
        "Copyright 2025 The Gazette. All rights reserved.",
        "The opposition said that it would...",
    ]
    assert summary("\n".join(lines), "newsletter report") == BUDGET[:2]


def test_a_sentence_that_merely_starts_like_furniture_is_quoted():
    sentences = ["By Monday the port had reopened.", "Subscribers lost service for a day."]
    assert summary(" ".join(sentences)) == sentences


def test_an_item_without_text_quotes_its_title():
    assert summary("", title="Orvo 4 released") == ["Orvo 4 released"]


@given(st.text('ab A.!?"\n,(1-', min_size=1, max_size=600).filter(str.strip), st.text(max_size=20))
def test_a_summary_is_verbatim_and_bounded(text, request):
    sentences = summary(text, request, max_characters=100)
    assert 1 <= len(sentences) <= 3
    assert all(sentence and sentence in text for sentence in sentences)
    assert len(" ".join(sentences)) <= 100
