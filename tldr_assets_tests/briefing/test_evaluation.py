import math

import pytest

from tldr_assets.briefing.evaluation import Wanted, evaluate_day, overall
from tldr_assets.tables.matching import MATCHES, REQUESTS
from tldr_assets.tables.stories import REPORT_ENTRIES, STORIES
from tldr_assets_tests.frames import DAY, articles, frame

ASKER = {"reader": "ana", "request": "Dams"}
OPENED = "Acme opened a dam."


@pytest.fixture
def judge(encoder):
    def judge(wanted, scores, *, shown=(), others=0):
        """The cut is 0.5. Each article is a story, four times as long as its summary."""
        content = articles(*[OPENED * 4] * (len(scores) + others))
        ids = content["content_id"].to_list()
        matches = [
            ASKER | {"content_id": key, "score": score, "margin": score - 0.5, "relevant": score >= 0.5}
            for key, score in zip(ids, scores + [0.0] * others, strict=True)
        ]
        entries = [
            ASKER | {"rank": at, "story_id": key, "content_id": key, "summary": OPENED} for at, key in enumerate(shown)
        ]
        return evaluate_day(
            DAY,
            {("ana", "Dams"): wanted},
            encoder,
            requests=frame(REQUESTS, [ASKER | {"query": "Dams"}]),
            matches=frame(MATCHES, matches),
            stories=frame(STORIES, [{"content_id": key, "story_id": key} for key in ids]),
            report_entries=frame(REPORT_ENTRIES, entries),
            content=content,
        )

    return judge


@pytest.mark.parametrize("others", [0, 50])
def test_each_measure_has_its_worked_value_however_many_articles_are_rightly_left_out(judge, others):
    wanted = {"c000": Wanted(1.0, OPENED), "c002": Wanted(0.5, OPENED)}
    rows = judge(wanted, [0.9, 0.6, 0.2], shown=["c000"], others=others)
    assert rows["found", "extra", "missed"].row(0) == (1, 1, 1)
    assert overall(rows) == pytest.approx(
        {
            "precision": 0.5,
            "recall": 0.5,
            "f1": 0.5,
            "ndcg": (1 + 0.5 / 2) / (1 + 0.5 / math.log2(3)),
            "selection": (0.9 + 0.4 + 0.5) / 3,
            "focus": (1 + 0) / 2,
            "reduction": 0.75,
        },
        abs=1e-5,
    )


def test_a_request_that_finds_nothing_scores_zero_and_is_not_skipped(judge):
    assert overall(judge({"c000": Wanted(1.0, "")}, [0.1])) == {
        "recall": 0,
        "f1": 0,
        "ndcg": 1,
        "selection": 0,
        "focus": 0,
    }


def test_a_rightly_quiet_request_has_no_measures(judge):
    assert overall(judge({}, [0.1])) == {}
