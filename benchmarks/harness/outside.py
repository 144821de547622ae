"""The outside world, on loopback: feeds to fetch, and a webhook that takes anything."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.harness import generated

_feed = cache(generated.feed)


def feed_links(address: str, count: int) -> list[str]:
    """Each feed is generated now, so that no timed request waits for that."""
    return [f"{address}/{number}" for number in range(count) if _feed(number)]


@contextmanager
def outside_world(delay: float = 0) -> Iterator[str]:
    """Gives its address. Each answer takes `delay` seconds."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.answer(_feed(int(self.path[1:])))

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.answer(b"")

        def answer(self, body: bytes) -> None:
            time.sleep(delay)
            self.send_response(200)
            self.send_header("Content-Type", "application/rss+xml")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
