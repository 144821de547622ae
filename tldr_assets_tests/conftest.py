import os
import shutil
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tldr_assets.settings.embeddings import EmbeddingSettings
from tldr_assets.sources.models import open_encoder
from tldr_assets_tests import servers

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.register_profile(
    "thorough", deadline=None, max_examples=3000, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A developer's own project or instance must never be touched.
for variable in [name for name in os.environ if name.startswith("TLDR_ASSETS_") or name == "DAGSTER_HOME"]:
    del os.environ[variable]


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not available")


@pytest.fixture(scope="session")
def encoder():
    return open_encoder(EmbeddingSettings(), Path())


@pytest.fixture
def home(tmp_path):
    """An empty project whose one reader, `desk`, asks about oil."""
    from tldr_assets_tests.projects import Home

    return Home.create(tmp_path / "project")


@pytest.fixture(scope="session")
def built_demo(tmp_path_factory):
    """The demo after one `run`. Read it; to change it, use `demo_copy`."""
    from tldr_assets_tests.projects import Home

    demo = Home.demo(tmp_path_factory.mktemp("demo"))
    demo.call("run")
    return demo


@pytest.fixture
def demo_copy(built_demo, tmp_path):
    return type(built_demo)(shutil.copytree(built_demo.path, tmp_path / "copy", copy_function=shutil.copy))


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        missing("Chromium")
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", only_loopback])


@pytest.fixture(scope="session")
def server():
    """`server("postgres")` is the URL of a real one, started on first use and shared by the tests."""
    with ExitStack() as stack:

        @cache
        def start(name):
            try:
                module = import_module(f"{servers.__name__}.{name}")
                return stack.enter_context(module.running(stack.enter_context(servers.scratch_folder())))
            except servers.NotInstalledError:
                missing(f"{name} (`uv run -m tldr_assets_tests.servers install {name}`)")

        yield start
