"""Neo4j Community, from Maven Central. It takes a login, which is in the URL, and speaks only Bolt."""

import os
import secrets
import subprocess
from contextlib import contextmanager

from tldr_assets_tests.servers import HOST, INSTALLED, NotInstalledError, free_port, maven_install, process

_JARS = INSTALLED / "neo4j" / "jars"
_JAVA = ["java", "-Xmx1g", "-XX:+UseSerialGC", "-cp", f"{_JARS}/*"]
# It starts in half the time without the optimising compiler, which a test is too short to repay.
_QUICK_START = "-XX:TieredStopAtLevel=1"

_SETTINGS = """
server.default_listen_address={host}
server.default_advertised_address={host}
server.bolt.listen_address=:{port}
server.bolt.advertised_address=:{port}
server.bolt.telemetry.enabled=false
server.http.enabled=false
server.memory.pagecache.size=256m
db.tx_log.preallocate=false
dbms.usage_report.enabled=false
client.allow_telemetry=false
"""


def install():
    if not _JARS.exists():
        maven_install(_JARS.parent, "org.neo4j:neo4j:5.26.30")


@contextmanager
def running(folder, *, optimised=False):
    if not _JARS.exists():
        raise NotInstalledError
    port, password = free_port(), secrets.token_hex(8)
    (folder / "neo4j.conf").write_text(_SETTINGS.format(host=HOST, port=port))
    subprocess.run(
        [*_JAVA, _QUICK_START, "org.neo4j.cli.AdminTool", "dbms", "set-initial-password", password],
        env={"PATH": os.environ["PATH"], "NEO4J_HOME": folder, "NEO4J_CONF": folder},
        check=True,
        capture_output=True,
    )
    java = _JAVA if optimised else [*_JAVA, _QUICK_START]
    command = [*java, "org.neo4j.server.CommunityEntryPoint", f"--home-dir={folder}", f"--config-dir={folder}"]
    log = folder / "logs" / "neo4j.log"
    with process(command, folder, lambda: log.exists() and " Started." in log.read_text()) as server:
        yield f"neo4j://neo4j:{password}@{HOST}:{port}"
        server.kill()  # its data is thrown away, and shutting down takes seconds


def emptied(url):
    """The same URL, with nothing left in the one database that this edition has."""
    from tldr_assets.stores.neo4j.connection import connect

    connect(url, {}).transact(lambda tx: tx.run("MATCH (n) DETACH DELETE n").consume())
    return url
