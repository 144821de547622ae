"""Collecting many slow feeds, against a loop over feedparser.

    python benchmarks/feeds.py [--feeds 500] [--delay 0.2]

Every feed is on one loopback host, so the limit for a host applies throughout. The command is timed whole, from its
start until the items have landed. The loop only fetches and parses, and waits the same for each feed, so it is timed
on a sample and scaled; `--sample 500` times all of it.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import feedparser

from tldr_assets.project.create import create_project
from tldr_assets.project.folder import Project

ITEMS = 20


def make_feed(number: int) -> bytes:
    chance, now = random.Random(number), datetime.now(UTC)

    def words(many: int) -> str:
        return " ".join(f"word{chance.randrange(5000)}" for _ in range(many))

    items = "".join(
        f"<item><title>{words(8)}</title><link>https://site{number}.example/{item}</link>"
        f"<pubDate>{format_datetime(now - timedelta(hours=6 * item))}</pubDate>"
        f"<description><![CDATA[<p>{words(80)}</p><p>{words(80)}</p>]]></description></item>"
        for item in range(ITEMS)
    )
    return f'<rss version="2.0"><channel><title>Site {number}</title>{items}</channel></rss>'.encode()


def serve(feeds: list[bytes], delay: float) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            time.sleep(delay)
            self.send_response(200)
            self.send_header("Content-Type", "application/rss+xml")
            self.end_headers()
            self.wfile.write(feeds[int(self.path[1:])])

        def log_message(self, *arguments: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--feeds", type=int, default=500)
    parser.add_argument("--delay", type=float, default=0.2, help="seconds before each answer")
    parser.add_argument("--sample", type=int, default=250, help="how many feeds the loop is timed on")
    options = parser.parse_args()
    server = serve([make_feed(number) for number in range(options.feeds)], options.delay)
    urls = [f"http://127.0.0.1:{server.server_port}/{number}" for number in range(options.feeds)]

    with tempfile.TemporaryDirectory() as scratch:
        create_project(home := Path(scratch, "project"))
        (home / "tldr.yaml").write_text(json.dumps({"feeds": urls}))
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-c", "from tldr_assets.cli import main; main(['collect'])"], cwd=home, check=True
        )
        ours = time.perf_counter() - started
        landed = sum(day.items for day in Project(home).landing.days().values())

    sample, started = urls[: options.sample], time.perf_counter()
    parsed = sum(len(feedparser.parse(url).entries) for url in sample)
    theirs = (time.perf_counter() - started) * len(urls) / len(sample)
    if (landed, parsed) != (ITEMS * len(urls), ITEMS * len(sample)):
        raise SystemExit(f"Items were lost: {landed} landed, {parsed} parsed")
    print(f"tldr-assets collect  {ours:6.1f} s  {len(urls)} feeds, {landed:,} items")
    print(f"feedparser loop      {theirs:6.1f} s  from {len(sample)} feeds")
    print(f"ratio                {theirs / ours:6.1f}x")


if __name__ == "__main__":
    main()
