"""`uv run -m tldr_assets_tests.servers install|start [NAME...]`; with no names, every server."""

import signal
import sys
from contextlib import ExitStack, suppress

from tldr_assets_tests.servers import every_server, scratch_folder

servers = every_server()
action, *names = sys.argv[1:] or [""]
if action not in ("install", "start") or set(names) - servers.keys():
    sys.exit(f"{__doc__} The servers are {', '.join(servers)}.")

for name in names or servers:
    servers[name].install()
if action == "start":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        for name in names or servers:
            print(name, stack.enter_context(servers[name].running(stack.enter_context(scratch_folder()))), flush=True)
        print("Press Ctrl-C to stop them and delete their data.", flush=True)
        signal.pause()
