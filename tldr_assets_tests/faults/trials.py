"""Two mornings of a project, run cleanly or with a fault, and what must hold after one."""

import json
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from tldr_assets.project.folder import Project
from tldr_assets.project.lineage import RECIPES
from tldr_assets_tests.faults import strike
from tldr_assets_tests.projects import OIL_CUT, OIL_FIELD, Home

DAYS = ("2026-03-02", "2026-03-03", "2026-03-04")
_BROKEN = "broken.jsonl"
# In a namespace of its own, so that it needs no root and no mount outlives it. The files are copied in and out again.
_ON_A_SMALL_DISK = """
data=$1; shift; mv "$data" "$data.kept"; mkdir "$data"
mount -t tmpfs -o size=24m tmpfs "$data" && cp -R "$data.kept/." "$data" || exit 99
"$@"; status=$?
rm -rf "$data.kept" "$data/filler"; cp -R "$data" "$data.kept"; umount "$data"; rmdir "$data"; mv "$data.kept" "$data"
exit $status
"""


def first_morning(home):
    """Two days of the sample, and a line that is refused."""
    for path in (home.path / "data/inbox").iterdir():
        if path.stem not in DAYS[:2]:
            path.unlink()
    home.drop(DAYS[0], OIL_CUT | {"url": "https://wire.test/cut"}, {"date": "soon"} | OIL_FIELD, name="broken")


def second_morning(home):
    """A revision and a late item on built days, a new day, and a reader who has left."""
    home.drop(DAYS[0], OIL_CUT | {"url": "https://wire.test/cut", "text": OIL_CUT["text"] + " More."}, name="revised")
    home.drop(DAYS[1], OIL_FIELD, name="late")
    shutil.copy(
        Path(sys.modules["tldr_assets"].__file__).parent / f"sample/inbox/{DAYS[2]}.jsonl", home.path / "data/inbox"
    )
    roster = yaml.safe_load((home.path / "readers.yaml").read_text())
    (home.path / "readers.yaml").write_text(json.dumps({"readers": roster["readers"][:-1]}))


MORNINGS = (first_morning, second_morning)


def new_home(path, **stores):
    return Home.demo(path).configure(map={"min_articles": 10_000}, **stores)


def stored(home):
    """Every landed day, every day of every table and every report file, read as a user would."""
    project, found = Project(home.path), {}

    def rows(frame):
        return frame.drop("first_seen_at", strict=False).rows()

    for day in project.landing.days():
        found["landing", str(day)] = rows(project.landing.read([day]))
    for name, recipe in RECIPES.items():
        store = project.store(recipe.table.role)
        for day in store.fingerprints(recipe.table):
            found[name, str(day)] = rows(store.read(recipe.table, [day]))
    return found | {("reports", name): project.lake.read(f"reports/{name}") for name in project.lake.names("reports")}


@dataclass
class Morning:
    """What a clean run does."""

    prepare: object
    before: dict
    after: dict
    moments: dict  # how many there are at each place

    def assert_old_or_new(self, home):
        now = stored(home)
        for key in {*now, *self.before}:
            assert now.get(key) in (self.before.get(key), self.after.get(key)), f"{key} is neither old nor new"
        return now

    def assert_repaired(self, home):
        """The next run needs no inbox file whose items have landed."""
        now = self.assert_old_or_new(home)
        waiting = repr([rows for key, rows in self.after.items() if key[0] == "landing" and now.get(key) != rows])
        for path in (home.path / "data/inbox").iterdir():
            if path.name != _BROKEN and path.name not in waiting:
                path.unlink()
        home.call("run")
        self.assert_clean(home)

    def assert_clean(self, home):
        now = stored(home)
        assert not (wrong := sorted(k for k in {*now, *self.after} if now.get(k) != self.after.get(k))), wrong
        assert not (stale := home.stale()), stale
        assert not (drafts := list(home.path.rglob("*.part"))), drafts
        assert not (stuck := [run.status for run in home.runs() if not run.is_finished]), stuck


def clean_mornings(home):
    """The project is also copied to `NAME-0` and `NAME-1` as it stands before each run."""
    mornings, before = [], {}
    for number, prepare in enumerate(MORNINGS):
        prepare(home)
        shutil.copytree(home.path, f"{home.path}-{number}")
        with start(home, "count") as run:
            said = run.communicate()[0]
        assert run.returncode == 0, said
        mornings.append(Morning(prepare, before, before := stored(home), news_in(said)))
    return mornings


def start(home, fault="count", place="", number=0, delay=0, *, command=("run",), under=()):
    words = [*under, sys.executable, "-P", strike.__file__, fault, place, number, delay, home.path, *command]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen(list(map(str, words)), text=True, **pipes)


def news_in(said):
    return json.loads(said.partition(strike.MARK)[2].partition("\n")[0])


def kill(home, place, number, delay=0):
    """Gives the function that the command was in."""
    with start(home, "kill", place, number, delay) as run:
        said = run.communicate()[0]
    assert run.returncode == -signal.SIGKILL, said
    return news_in(said)


@cache
def can_mount():
    probe = ["unshare", "-Urm", "mount", "-t", "tmpfs", "tmpfs", str(Path(__file__).parent)]
    return bool(shutil.which("unshare")) and subprocess.run(probe, capture_output=True, check=False).returncode == 0


def fill_disk(home, place, number, *, mount):
    """The disk is full from that moment until the command ends. Gives the one message about it."""
    under = ["unshare", "-Urm", "sh", "-c", _ON_A_SMALL_DISK, "sh", home.path / "data"] if mount else []
    with start(home, "fill" if mount else "limit", place, number, under=under) as run:
        said = run.communicate()[0]
    usual = ("Collected ", "Refused ", "Built ", "Fitting ", "  data/inbox/", "  energy-", "  public-", "  supply-")
    others = [line for line in said.splitlines() if not line.startswith(usual)]
    assert (run.returncode, len(others)) == (1, 1), said
    assert others[0].startswith("Error: Can't "), said
    assert str(home.path / "data") in others[0], said
    assert not mount or others[0].endswith("No space left on device"), said
    return others[0]
