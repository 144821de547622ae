import pytest

from tldr_assets.briefing.matching.phrasing import place_in, read_request


@pytest.mark.parametrize(
    ("text", "subject", "background"),
    [
        ("I manage security and want anything about ransomware.", "ransomware.", "I manage security"),
        ("Could you let me know when Orvo ships? Thanks!", "Orvo ships?", ""),
        ("As a farmer, I’m interested in wheat", "wheat", "As a farmer"),
        ("We run a port. Please keep me informed of any strikes.", "strikes.", "We run a port."),
        ("Any updates on the U.S. budget", "the U.S. budget", ""),
        ("Electric cars. I'm not interested in Orvo.", "Electric cars.", ""),
        ("Apple, not the fruit", "Apple", ""),
    ],
)
def test_the_subject_is_told_from_the_conversation(text, subject, background):
    phrasing = read_request("r1", text)
    assert (phrasing.subject, phrasing.background) == (subject, background)


@pytest.mark.parametrize(
    "text",
    ["News Corp earnings", "New Zealand dairy", "Patients want care and need drugs.", "Our Lady of Orvo", "日本"],
)
def test_a_plain_request_is_left_as_written(text):
    phrasing = read_request("r1", text)
    assert phrasing.query == phrasing.wording == text


def test_a_subject_that_points_back_keeps_what_it_points_to():
    assert "coffee" in read_request("r1", "I import coffee. Tell me about anything that hurts my trade.").subject


@pytest.mark.parametrize("title", ["r7", "Watch list 2", "Topic B", "My alerts", "request_3", "Tariffs"])
def test_a_title_that_is_a_label_or_a_repeat_is_ignored(title):
    assert read_request(title, "Steel tariffs").query == "Steel tariffs"


@pytest.mark.parametrize("text", ["", "Anything new", "Send me everything, please."])
def test_the_title_is_the_subject_when_the_text_has_none(text):
    assert read_request("G7", text).query == "G7"


def test_only_closing_names_are_a_place():
    assert place_in("Strikes in France or the Netherlands.") == "France Netherlands"
    assert place_in("Intervention in money markets") == ""
