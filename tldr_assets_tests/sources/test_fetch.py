import asyncio
import gzip
import socket
import ssl
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from ipaddress import IPv4Address

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from tldr_assets.settings.feeds import FetchSettings
from tldr_assets.sources import fetch
from tldr_assets.sources.addresses import may_visit
from tldr_assets.sources.fetch import FetchError, with_fetcher
from tldr_assets_tests.sites import drip, serving


@pytest.fixture
def site():
    with serving() as site:
        yield site


def get_all(*urls, trusted=True, headers=None, **settings):
    def work(fetcher):
        return asyncio.gather(*(fetcher.get(url, headers, trusted=trusted) for url in urls), return_exceptions=True)

    return with_fetcher(FetchSettings(**settings), work)


def cause(url, **options):
    (error,) = get_all(url, **options)
    assert isinstance(error, FetchError)
    return str(error)


@pytest.mark.parametrize(("limit", "words"), [("seconds", "for a fetch"), ("total_seconds", "for a collection")])
def test_an_endless_answer_meets_a_deadline_and_spares_the_others(site, limit, words):
    endless, good = get_all(site.on("/endless", drip), site.put("/good", "fine"), **{limit: 1})
    assert f"limit of 1 s {words}" in str(endless)
    assert good.body == b"fine"


def test_size_is_counted_after_decompression_and_refused_on_sight_if_declared(site):
    bomb = site.put("/bomb", gzip.compress(b" " * 3_000_000), Content_Encoding="gzip")
    assert cause(bomb, megabytes=2) == "is over the limit of 2 MB for a response"
    assert "limit of 50 MB" in cause(site.put("/huge", Content_Length="50000001"))


def test_a_host_gets_several_requests_at_once_but_no_more_than_its_limit(site):
    three, under_way, most = threading.Barrier(3, timeout=20), [], []

    def answer(request):
        under_way.append(request)
        three.wait()
        time.sleep(0.05)
        most.append(len(under_way))
        under_way.remove(request)
        request.answer("fine")

    assert all(each.body == b"fine" for each in get_all(*[site.on("/", answer)] * 9, per_host=3))
    assert max(most) == 3


def test_a_host_that_asks_for_pauses_gets_them(site, monkeypatch):
    monkeypatch.setitem(fetch._PAUSES, "127.0.0.1", 0.2)
    times = []
    get_all(*[site.on("/", lambda request: (times.append(time.monotonic()), request.answer()))] * 2)
    assert times[1] - times[0] >= 0.2


def test_a_short_retry_after_is_waited_for_and_a_long_one_is_handed_back(site):
    busy = site.on("/", lambda request: request.answer("fine", 200 if site.asked[1:] else 429, Retry_After="0"))
    assert get_all(busy)[0].body == b"fine"
    later = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert 3500 < get_all(site.put("/later", status=503, Retry_After=later))[0].retry_after <= 3600


def test_each_fault_is_named_without_the_url(site):
    with serving() as gone:
        pass
    causes = {
        site.put("/loop", status=302, Location="/loop"): "redirects more than 10 times",
        site.put("/file", status=302, Location="file:///feed.xml"): "redirects to something that is not an http",
        site.put("/short", "half", Content_Length="100"): "cut short",
        site.put("/zip", "plain", Content_Encoding="gzip"): "garbled",
        f"{site.url}/missing": "answered 404 Not Found",
        f"{gone.url}/": "connection refused",
        "file:///feed.xml": "is not an http or https address",
        "http://[": "is not an http or https address",
    }
    for error, words in zip(get_all(*(f"{url}?token=hunter2" for url in causes)), causes.values(), strict=True):
        assert words in str(error) and "hunter2" not in str(error)


def test_an_unknown_certificate_is_refused():
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with serving(tls=tls) as site:
        assert cause(site.put("/")) == "has a certificate that can't be trusted"


def test_credentials_stay_with_their_origin(site):
    with serving() as other:
        get_all(site.put("/", status=302, Location=other.put("/")), headers={"Authorization": "Bearer hunter2"})
        get_all(f"{site.url}/".replace("//", "//kim:hunter2@"))
        assert ["Authorization" in headers for _, headers in site.asked + other.asked] == [True, True, False, False]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]", "2130706433", "0x7f.1", "127.1"])
def test_a_link_never_reaches_a_private_address_however_it_is_spelt(site, host):
    assert "address" in cause(site.put("/").replace("127.0.0.1", host), trusted=False)
    assert not site.asked


def test_a_redirect_never_reaches_a_private_address_on_another_host(site):
    with serving("127.0.0.2") as inner:
        url = site.put("/", status=302, Location=inner.put("/"))
        assert "private address" in cause(url)
        assert "private address" in cause(url, trusted=False, private_networks=["127.0.0.1/32"])
        assert (len(site.asked), inner.asked) == (2, [])


def test_a_dns_answer_is_judged_by_the_address_that_is_connected_to(site, monkeypatch):
    """The name first gives an allowed address, and a private one after that."""
    answers, resolve = iter(["127.0.0.2"]), socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, *rest, **more: resolve(next(answers, "127.0.0.1"), *rest, **more)
    )
    url = site.put("/").replace("127.0.0.1", "news.test")
    assert "refused" in cause(url, trusted=False, private_networks=["127.0.0.2/32"])
    assert "private address" in cause(url, trusted=False, private_networks=["127.0.0.2/32"])
    assert not site.asked


def test_a_proxy_is_used_but_not_to_reach_a_private_address(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("no_proxy", "")
    site.put("http://127.0.0.2:9/", "by proxy")
    assert "private address" in cause("http://127.0.0.2:9/", trusted=False)
    assert get_all("http://127.0.0.2:9/")[0].body == b"by proxy"
    assert len(site.asked) == 1


def test_only_public_addresses_may_be_visited():
    private = "0.0.0.0 10.0.0.1 100.64.0.1 169.254.1.1 172.16.0.1 192.168.0.1 224.0.0.1 :: ::1 fd00::1 fe80::1 fec0::1"
    assert not any(map(may_visit, private.split()))
    assert may_visit("93.184.216.34") and may_visit("2606:2800:220:1::1")


@given(st.ip_addresses(v=4))
def test_an_ipv4_address_is_judged_the_same_inside_ipv6(address: IPv4Address):
    six_to_four = f"2002:{address.packed.hex(':', 2)}::"
    assert {may_visit(each) for each in (f"::ffff:{address}", f"64:ff9b::{address}", six_to_four)} == {
        may_visit(str(address))
    }


def test_it_works_where_an_event_loop_is_running_as_in_a_notebook(site):
    async def cell():
        return get_all(site.put("/", "fine"))

    assert asyncio.run(cell())[0].body == b"fine"
