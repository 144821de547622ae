"""No server, but installed like one: spaCy's small English pipeline, which its makers don't put on PyPI."""

from contextlib import contextmanager

from tldr_assets_tests.servers import INSTALLED, NotInstalledError, conda_install

PREFIX = INSTALLED / "spacy_model"


def _folder():
    return next(PREFIX.glob("**/en_core_web_sm-*/config.cfg"), PREFIX / "absent" / "config.cfg").parent


def install():
    if not _folder().is_dir():
        conda_install(PREFIX, "--platform", "linux-64", "--no-deps", "spacy-model-en_core_web_sm=3.8.0")


@contextmanager
def running(folder):
    """Gives the pipeline's folder."""
    if not _folder().is_dir():
        raise NotInstalledError
    yield str(_folder())
