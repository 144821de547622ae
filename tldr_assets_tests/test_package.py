"""What ships: the wheel, the example notebook and the reference pages."""

import os
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import yaml
from nbclient import NotebookClient

from tldr_assets_tests.conftest import missing

CHECKOUT = Path(__file__).parents[1]


def test_the_wheel_runs_the_demo_from_an_empty_folder(tmp_path):
    if not shutil.which("uv"):
        missing("uv")
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path], cwd=CHECKOUT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    (tmp_path / "empty").mkdir()
    program = "import tldr_assets.cli as cli; print(cli.__file__); cli.main(['demo'])"
    # UMAP is left out only to save its compilation; the map's own test runs it.
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site"), "TLDR_ASSETS_MAP__MIN_ARTICLES": "1000"}
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=tmp_path / "empty",
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith(str(tmp_path / "site"))
    assert len(list((tmp_path / "empty/tldr-demo/data/reports").glob("*/*.html"))) == 7 * 3


def test_the_example_notebook_runs(built_demo, monkeypatch):
    monkeypatch.setenv("TLDR_ASSETS_HOME", str(built_demo.path))
    notebook = NotebookClient(nbformat.read(CHECKOUT / "examples/explore.ipynb", as_version=4), timeout=300).execute()
    assert "energy-desk" in str([cell.get("outputs") for cell in notebook.cells])


def test_the_reference_pages_match_the_declarations():
    for name, page in runpy.run_path(str(CHECKOUT / "scripts/write_reference.py"))["PAGES"].items():
        assert (CHECKOUT / "docs" / name).read_text(encoding="utf-8") == page(), "run scripts/write_reference.py"


def test_the_checkout_configures_dagster_as_every_project_does():
    checkout = yaml.safe_load((CHECKOUT / "dagster.yaml").read_text())
    assert checkout.pop("storage") == {"sqlite": {"base_dir": "data/dagster"}}
    assert checkout == yaml.safe_load((CHECKOUT / "tldr_assets/project/templates/dagster.yaml").read_text())
    assert checkout["telemetry"] == {"enabled": False}
