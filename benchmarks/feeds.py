"""Collecting many slow feeds, against a loop over feedparser.

Every feed is on one loopback host, so the limit for a host applies throughout. The command is timed whole, from its
start until the items have landed. The loop only fetches and parses, and waits the same for each feed, so it is timed
on a sample and scaled; `--sample 500` times all of it.
"""

import argparse
import time

import feedparser

from benchmarks.harness.generated import FEED_ITEMS
from benchmarks.harness.measuring import COMMAND, run
from benchmarks.harness.outside import feed_links
from benchmarks.harness.projects import subscribed, workshop
from tldr_assets.project.folder import Project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feeds", type=int, default=500)
    parser.add_argument("--delay", type=float, default=0.2, help="seconds before each answer")
    parser.add_argument("--sample", type=int, default=250, help="how many feeds the loop is timed on")
    options = parser.parse_args()
    with workshop(delay=options.delay) as shop:
        subscribed(shop, home := shop.folder / "project", options.feeds)
        ours = run(home, COMMAND, "collect").seconds
        landed = sum(day.items for day in Project(home).landing.days().values())

        sample, started = feed_links(shop.outside, min(options.sample, options.feeds)), time.perf_counter()
        parsed = sum(len(feedparser.parse(url).entries) for url in sample)
        theirs = (time.perf_counter() - started) * options.feeds / len(sample)
    if (landed, parsed) != (FEED_ITEMS * options.feeds, FEED_ITEMS * len(sample)):
        raise SystemExit(f"Items were lost: {landed} landed, {parsed} parsed")
    print(f"tldr-assets collect  {ours:6.1f} s  {options.feeds} feeds, {landed:,} items")
    print(f"feedparser loop      {theirs:6.1f} s  from {len(sample)} feeds")
    print(f"ratio                {theirs / ours:6.1f}x")


if __name__ == "__main__":
    main()
