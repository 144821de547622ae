import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.project.evaluation import read_keys
from tldr_assets.project.folder import Project
from tldr_assets.project.judgement_files import add_feedback_file, add_keys_file
from tldr_assets_tests.damage import PROSE, damaged
from tldr_assets_tests.projects import Home


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    return lambda: Project(Home.create(tmp_path_factory.mktemp("judged")).path)


@given(
    PROSE, st.integers(0, 100), st.sampled_from(",;\t"), st.sampled_from(["{0}%", "{0} %", "{1}.{2:02}", "{1},{2:02}"])
)
def test_any_key_comes_back_however_its_score_is_written(fresh, title, percent, separator, spelling):
    project, score = fresh(), spelling.format(percent, *divmod(percent, 100))
    csv.writer(table := io.StringIO(), delimiter=separator).writerows(
        [("Request", "Title", "Score"), ("Oil", title, score)]
    )
    (path := project.home / "keys.csv").write_bytes(table.getvalue().encode())
    assert add_keys_file(project, path)[1] == []
    assert [(key["article"], key["score"]) for key in read_keys(project)] == [(title, pytest.approx(percent / 100))]


@pytest.mark.parametrize("add", [add_keys_file, add_feedback_file])
@given(
    damaged(
        "Oil,Dam opens,0.5,2026-03-02,0001-01-01T00:00+09:00", "Oil,https://a.test/1,50%,13/03/2026,9999-12-31 23:59Z"
    )
)
def test_a_damaged_row_is_recorded_or_refused_and_so_is_the_next(fresh, add, row):
    project = fresh()
    (path := project.home / "rows.csv").write_bytes(f"request,title,score,day,given at\n{row}\nOil,Last,7,,\n".encode())
    assert "from 0 to 1" in " ".join(refusal.cause for refusal in add(project, path)[1])
