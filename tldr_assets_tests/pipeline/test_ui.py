"""Dagster's UI and daemon, for real, in a browser."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import Error, expect

from tldr_assets_tests.projects import MATCH, OIL_CUT, OIL_FIELD
from tldr_assets_tests.servers import free_port

CHECKOUT = Path(__file__).parents[2]
PROGRAMS = Path(sys.executable).parent
PATIENCE_SECONDS = 150

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return found


@contextmanager
def dagster_ui(browser, home, program):
    port = free_port()
    server = subprocess.Popen(
        [PROGRAMS / program, "dev", "--port", str(port)],
        cwd=home.path,
        env=os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    page = browser.new_page(base_url=f"http://127.0.0.1:{port}", viewport={"width": 1500, "height": 950})
    page.set_default_timeout(PATIENCE_SECONDS * 1000)

    def answers():
        try:
            return page.request.get("/server_info").ok
        except Error:
            return False

    try:
        eventually(answers)
        yield page
    finally:
        page.close()
        server.send_signal(signal.SIGINT)
        server.wait(60)


def materialize(page, partitions, chosen):
    page.goto("/locations/tldr_assets.definitions/jobs/daily_report")
    expect(page.get_by_text("intake").first).to_be_attached()
    page.get_by_role("button", name="Materialize all").click()
    selection = page.get_by_role("dialog").get_by_role("textbox")

    def is_chosen():  # the dialog clears what is typed while it is still loading
        selection.fill(partitions)
        selection.press("Enter")
        page.wait_for_timeout(1000)
        return page.get_by_role("dialog").get_by_text(chosen, exact=True).count()

    eventually(is_chosen)
    page.get_by_role("dialog").get_by_role("button", name=re.compile("^Launch")).click()


def all_succeeded(home, count):
    runs = home.runs()
    assert not any(run.is_failure for run in runs)
    return sum(run.is_success for run in runs) >= count and all(run.is_finished for run in runs)


def test_a_fresh_project_materializes_a_day_and_a_backfill(browser, home, capfd):
    days = [datetime.now(UTC).date() - timedelta(back) for back in (12, 11, 10)]
    home.configure(build_at=(datetime.now(UTC) - timedelta(hours=1)).strftime("%H:%M"))
    for day, article in zip(days, (OIL_CUT, MATCH, OIL_FIELD), strict=True):
        home.drop(day, article)

    with dagster_ui(browser, home, "tldr-assets") as page:
        materialize(page, str(days[2]), "1 partition")
        eventually(lambda: home.load("umap_coords").height == 1)
        assert "Skarv" in home.report(days[2]).read_text()

        materialize(page, f"[{days[0]}...{days[2]}]", "3 partitions")
        eventually(lambda: home.load("umap_coords").height == 3 and all_succeeded(home, 2))
        assert home.stale() == {}
    assert "dg dev" not in capfd.readouterr().err


def test_dagster_dev_in_a_checkout_shows_runs_and_launches_the_schedule(browser, home):
    for name in ("workspace.yaml", "dagster.yaml"):
        shutil.copy(CHECKOUT / name, home.path)
    yesterday = datetime.now(UTC).date() - timedelta(1)
    home.drop(yesterday - timedelta(1), OIL_CUT).call("run")
    made_by_run = home.runs()[0].run_id

    with dagster_ui(browser, home, "dagster") as page:
        page.goto("/runs")
        expect(page.get_by_text(made_by_run[:8]).first).to_be_visible()

        home.drop(yesterday, OIL_FIELD)
        home.configure(build_at=(datetime.now(UTC) + timedelta(seconds=75)).strftime("%H:%M"))
        page.request.post("/graphql", data={"query": "mutation { reloadWorkspace { __typename } }"})
        # By name, since the schedule that delivers may have its turn first.
        eventually(
            lambda: "every_morning" in [r.tags.get("dagster/schedule_name") for r in home.runs() if r.is_success]
        )
        assert "Skarv" in home.report(yesterday).read_text()
