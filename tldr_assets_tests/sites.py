"""A web site on loopback, and feeds to put on it."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape


class Site(ThreadingHTTPServer):
    """`pages` maps a path to a function that answers a request; `asked` lists each request's path and headers."""

    request_queue_size = 128

    def __init__(self, host):
        super().__init__((host, 0), _Handler)
        self.pages, self.asked, self.closing = {}, [], threading.Event()
        self.url = f"http://{host}:{self.server_port}"

    def put(self, path, body=b"", status=200, **headers):
        return self.on(path, lambda request: request.answer(body, status, **headers))

    def on(self, path, answer):
        self.pages[path] = answer
        return self.url + path

    def paths(self):
        return [path for path, _ in self.asked]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers))
        with suppress(ConnectionError):
            self.server.pages.get(self.path.partition("?")[0], lambda request: request.answer(status=404))(self)

    def answer(self, body=b"", status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else body)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(host="127.0.0.1", tls=None):
    with Site(host) as site:
        if tls:
            site.socket = tls.wrap_socket(site.socket, server_side=True)
            site.url = site.url.replace("http", "https")
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.closing.set()
            site.shutdown()


def drip(request):
    """An answer that never ends, though it is never silent for long."""
    request.answer("<rss>")
    while not request.server.closing.wait(0.05):
        request.wfile.write(b" ")


def rss(*items, title="Gazette", **channel):
    """Each item is a mapping from RSS's tags to their texts."""

    def tags(fields):
        return "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in fields.items())

    listed = "".join(f"<item>{tags(item)}</item>" for item in items)
    return f'<rss version="2.0"><channel>{tags({"title": title} | channel)}{listed}</channel></rss>'
