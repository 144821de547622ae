"""PostgreSQL, from Debian. It asks for a password, as a real one does."""

import signal
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

from tldr_assets_tests.servers import HOST, IS_ROOT, NotInstalledError, apt_install, free_port, process

USER, PASSWORD = "tldr", "test-password"
_AS_USER = {"user": "postgres", "group": "postgres"} if IS_ROOT else {}  # it refuses to run as root


def program(name):
    if found := sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}")):
        return found[-1]
    raise NotInstalledError("PostgreSQL")


def install():
    try:
        program("initdb")
    except NotInstalledError:
        apt_install("postgresql")


def new_database(url):
    """The URL of a database that doesn't exist yet, on the same server."""
    return f"{url.rpartition('/')[0]}/test_{uuid.uuid4().hex}"


@contextmanager
def running(folder, port=None):
    """Given the same folder and port again, it comes back with its data."""
    data, port = folder / "data", port or free_port()
    if not data.exists():
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        options = ["-U", USER, "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([program("initdb"), *options, data], cwd=folder, check=True, capture_output=True, **_AS_USER)

    def ready():
        return subprocess.run([program("pg_isready"), "-q", "-h", HOST, "-p", str(port)], check=False).returncode == 0

    command = [program("postgres"), "-D", data, "-h", HOST, "-p", port, "-k", ""]
    with process(command, folder, ready, **_AS_USER) as server:
        try:
            yield f"postgresql://{USER}:{PASSWORD}@{HOST}:{port}/postgres"
        finally:
            server.send_signal(signal.SIGINT)  # SIGTERM would wait for every client to leave
