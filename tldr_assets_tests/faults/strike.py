"""The real command, with a fault at a chosen moment: `python strike.py FAULT PLACE NUMBER DELAY HOME ARGUMENT...`.

A moment is a change to a file, or a statement sent to a database. They are counted by place, such as `landing` or
`tables/matches`, so that a fault falls in the work and not in the imports. The product's code is not patched.
"""

import json
import os
import resource
import signal
import sys
import threading
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

MARK = "strike: "


class Moments:
    def __init__(self, fault, place, number, delay, data):
        self.fault, self.due, self.delay, self.data = fault, (place, number), delay, data
        self.seen = Counter()

    def passing(self, place):
        self.seen[place] += 1
        if (place, self.seen[place]) == self.due:
            if self.delay:
                threading.Timer(self.delay, self.fault, [self.data]).start()
            else:
                self.fault(self.data)

    def audit(self, event, arguments):
        if event == "http.client.send" and isinstance(sent := arguments[1], bytes):
            if sent.startswith((b"PUT ", b"DELETE ")) and b"/locks/" not in sent:  # leases are renewed by the clock
                self.passing("s3")
        elif event in ("os.rename", "os.remove") or (event == "open" and arguments[2] & os.O_WRONLY):
            top, *rest = str(arguments[0]).removeprefix(f"{self.data}/").split("/")
            if top in ("landing", "state", "reports", "tables"):
                self.passing(f"tables/{rest[0]}" if top == "tables" else top)

    def statement(self, connection, cursor, text, *_):
        if text.lstrip().startswith(("CREATE", "INSERT", "UPDATE")):
            is_run = text.startswith(("INSERT INTO runs ", "UPDATE runs "))
            self.passing("dagster/schema" if "CREATE" in text[:8] else "dagster/runs" if is_run else "dagster/events")

    def count_calls(self, owner, name, place):
        method = getattr(owner, name)

        def counted(client, statement, *given, **named):
            if "CONSTRAINT" not in str(statement):  # those are made once a server, not once a project
                self.passing(place)
            return method(client, statement, *given, **named)

        setattr(owner, name, counted)


def tell(news):
    os.write(2, f"{MARK}{json.dumps(news)}\n".encode())


def kill(data):
    stack = traceback.extract_stack(sys._current_frames()[threading.main_thread().ident])
    ours = [
        f"{frame.filename.rpartition('/tldr_assets/')[2]} {frame.name}"
        for frame in stack
        if "/tldr_assets/" in frame.filename
    ]
    tell(ours[-1] if ours else "the exit")
    os.kill(os.getpid(), signal.SIGKILL)


def fill(data):
    """Take all the space that the folder's file system has left."""
    with suppress(OSError), (data / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def limit(data):
    """Where no small file system can be had: no file may be written to any more."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def pause(data):
    """Until a line comes on the standard input."""
    tell("paused")
    sys.stdin.readline()


if __name__ == "__main__":
    import sqlalchemy

    from tldr_assets.cli import main

    fault, place, number, delay, home, *arguments = sys.argv[1:]
    moments = Moments(globals().get(fault), place, int(number), float(delay), Path(home, "data"))
    sys.addaudithook(moments.audit)
    sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", moments.statement)
    if "postgresql://" in Path(home, "tldr.yaml").read_text():
        import neo4j
        import psycopg

        moments.count_calls(psycopg.Cursor, "copy", "postgres")
        moments.count_calls(neo4j.Transaction, "run", "neo4j")
    try:
        main(["--home", home, *arguments])
    finally:
        if fault == "count":
            tell(moments.seen)
