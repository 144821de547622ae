import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.briefing.prose.article import Article
from tldr_assets.briefing.prose.novelty import new_sentences

STRIKE = "Dock workers in Norland ended their strike on Monday after talks with the port authority."
PLANT = "The Skarv wind farm is due to start generating in 2030"
TOLL = "The storm left 12 people dead and 30 injured along the coast."


def news(today, *told):
    return list(new_sentences(Article("", today), [Article("", text) for text in told]))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (STRIKE, STRIKE),
        (STRIKE, "After negotiations with the harbour authority, Norland's dock workers have ended their strike."),
        (STRIKE, "Following talks with the port authority, Norland dockers ended their strike yesterday."),
        ("Norland beat Sudland in the rowing final.", "Sudland was defeated by Norland in the rowing final."),
        (TOLL, "Twelve people were killed and 30 hurt in the storm along the coast."),
        (f"{PLANT} and would supply two million homes.", f"{PLANT}."),
        (f"{PLANT}, which has not pleased its neighbours.", f"{PLANT}."),
        ("Orvo 4 released", "Orvo ships version 4"),
        ("Kestrel buys Alder for $1,200 million", "Kestrel acquires Alder for 1200 mln dollars"),
        ("Minister Vane resigns", "Minister Vane quits"),
        ("Inflation rose to 3.0% in May.", "In May, inflation climbed to 3 percent."),
        (f"{STRIKE} {TOLL}", f"NORHAVN (Wire) - {TOLL}\nSign up for our newsletter."),
    ],
)
def test_a_reprint_or_rewording_is_not_news(before, after):
    assert news(after, before) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (TOLL, TOLL.replace("12", "14")),
        (TOLL, "The storm left 30 people dead along the coast."),
        (TOLL, "The storm left 30 people dead and 12 injured along the coast."),
        ("The storm cut power to forty villages on the coast.", "The storm cut power to ninety villages on the coast."),
        ("The grant is worth 5 million crowns a year.", "The grant is worth 5 billion crowns a year."),
        ("Output changed by 0.4% in the quarter.", "Output changed by -0.4% in the quarter."),
        ("Rates rose from 4 to 5 percent.", "Rates fell from 5 to 4 percent."),
        (f"{PLANT} and would supply two million homes.", f"{PLANT} and supplies two million homes."),
        (f"{PLANT} and would supply two million homes.", f"{PLANT.replace('2030', '2031')}."),
        ("The rate cut is not happening.", "The rate cut is happening."),
        ("Orvo 4 released", "Orvo 4 withdrawn"),
        ("Orvo 4 released", "Orvo 4.1 released"),
        ("Orvo 4 released", "Orvo 4 bricks phones"),
        ("Orvo will release version 4", "Orvo releases version 4"),
        (STRIKE, STRIKE.replace("ended", "have not ended")),
        (STRIKE, STRIKE.replace("ended", "widened")),
        (STRIKE, STRIKE.replace("Norland", "Sudland")),
        (STRIKE, STRIKE.replace(".", ", and a crane toppled.")),
        ("The vote on the budget will be held on Tuesday.", "The vote on the budget will be held on Friday."),
        ("Norland beat Sudland in the rowing final.", "Sudland beat Norland in the rowing final."),
        ("Norland beat Sudland in the rowing final.", "Norland was defeated by Sudland in the rowing final."),
        ("The senate approved the fuel tax. The house rejected a levy.", "The senate rejected the fuel tax."),
        ("Der Hafen von Norland ist seit gestern geschlossen.", "Der Hafen von Norland ist seit gestern geöffnet."),
    ],
)
def test_a_changed_number_or_outcome_is_news(before, after):
    assert news(after, before) == [after]


def test_only_the_added_sentence_is_news():
    assert news(f"{STRIKE} {TOLL}", STRIKE) == [TOLL]


def test_a_return_to_an_earlier_state_is_news():
    assert news("Norland port shuts", "Norland port reopens", "Norland port closed") == ["Norland port shuts"]


def test_a_reprint_under_another_title_is_news_only_if_the_title_changes_a_fact():
    told = [Article("Storm kills 12", TOLL)]
    assert not list(new_sentences(Article("Coast counts the cost of the storm", TOLL), told))
    assert list(new_sentences(Article("Storm kills 15", TOLL), told)) == ["Storm kills 15"]


def test_a_changed_figure_in_a_table_is_news():
    assert news(f"{STRIKE}\nShips waiting 14", f"{STRIKE}\nShips waiting 41") == ["Ships waiting 14"]


@pytest.mark.parametrize("added", ["Two died.", "A crane toppled onto the customs shed"])
def test_news_is_kept_though_it_is_too_short_or_unpunctuated_to_quote_otherwise(added):
    assert news(f"{STRIKE}\nBackground\n{added}", STRIKE) == [added]


def test_items_that_share_a_placeholder_text_are_compared_by_title():
    told = [Article("Orvo 4 released", "Comments")]
    assert list(new_sentences(Article("Orvo 4 bricks phones", "Comments"), told)) == ["Orvo 4 bricks phones"]


@pytest.mark.parametrize("unit", [".", "word ", "1,", "By Ana "])
def test_a_very_long_text_without_sentences_is_still_compared(unit):
    assert len(news(f"Two died {unit * 100_000}", f"One died {unit * 100_000}")) == 1


@given(st.text(), st.text())
def test_no_article_is_news_to_someone_who_read_it(title, text):
    assert not list(new_sentences(Article(title, text), [Article(title, text)]))


@given(st.integers(0, 10**7), st.integers(1, 1000))
def test_any_change_of_a_figure_is_news(number, change):
    before, after = (f"{STRIKE} Some {value:,} containers are waiting." for value in (number, number + change))
    assert len(news(after, before)) == 1
