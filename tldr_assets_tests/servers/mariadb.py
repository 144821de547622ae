"""MariaDB, from Debian."""

import shutil
import subprocess
from contextlib import contextmanager

from tldr_assets_tests.servers import HOST, IS_ROOT, NotInstalledError, apt_install, free_port, listens, process


def _program():
    return shutil.which("mariadbd") or shutil.which("mariadbd", path="/usr/sbin")


def install():
    if not _program():
        apt_install("mariadb-server")


@contextmanager
def running(folder):
    if not (program := _program()):
        raise NotInstalledError("mariadb")
    port = free_port()
    options = ["--no-defaults", f"--datadir={folder / 'data'}", "--innodb-log-file-size=16M"]
    # The data is thrown away, so nothing waits for the disk.
    options += ["--debug-no-sync", "--innodb-flush-method=nosync", "--innodb-file-per-table=0"]
    options += ["--user=mysql"] * IS_ROOT
    accounts = ["--auth-root-authentication-method=normal", "--skip-test-db"]
    subprocess.run(["mariadb-install-db", *options, *accounts], check=True, capture_output=True)
    address = [f"--bind-address={HOST}", f"--port={port}", f"--socket={folder / 'socket'}"]
    with process([program, *options, *address], folder, lambda: listens(port)) as server:
        try:
            yield f"mysql://root@{HOST}:{port}"
        finally:
            server.kill()
