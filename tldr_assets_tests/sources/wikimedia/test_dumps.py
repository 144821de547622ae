from datetime import date

import pytest

from tldr_assets.errors import InputError
from tldr_assets.settings.feeds import FetchSettings
from tldr_assets.sources.wikimedia.dumps import DumpFinder, months_before
from tldr_assets.stores.s3 import open_s3_client
from tldr_assets_tests.servers import s3
from tldr_assets_tests.sites import serving

BODY = bytes(range(250)) * 4


class Mirror:
    """It hangs up after so many bytes of each answer, in turn."""

    def __init__(self, *sends, ranges=True):
        self.sends, self.ranges, self.body, self.tag = list(sends), ranges, BODY, '"1"'

    def __call__(self, request):
        start = int(request.headers.get("Range", "bytes=0-")[6:-1]) if self.ranges else 0
        part = {"Content_Range": f"bytes {start}-{len(self.body) - 1}/{len(self.body)}"} if start else {}
        rest = self.body[start:]
        sent = rest[: self.sends.pop(0)] if self.sends else rest
        request.answer(sent, 206 if start else 200, ETag=self.tag, Content_Length=len(rest), **part)


@pytest.fixture
def site():
    with serving() as site:
        yield site


@pytest.fixture
def finder(tmp_path):
    return DumpFinder(tmp_path, tmp_path / "downloads", FetchSettings(megabytes=0.0001), lambda: None)


def content(dump):
    with dump.on_disk() as path:
        return path.read_bytes()


def test_a_download_goes_on_from_where_it_broke_in_this_run_and_the_next(site, finder):
    url = site.on("/secret/dump-20250301.gz", Mirror(0, 300, 200, 0, 0)) + "?key=secret"
    with pytest.raises(InputError, match=r"^127.0.0.1/dump-20250301.gz sent an answer that was cut short"):
        content(*finder.find(url))
    assert content(*finder.find(url)) == BODY
    asked = [headers["Range"] for _, headers in site.asked]
    assert asked == [None, None, "bytes=300-", "bytes=500-", None, "bytes=500-"]
    assert not list(finder.downloads.iterdir())


def test_a_server_without_ranges_is_read_from_the_start(site, finder):
    assert content(*finder.find(site.on("/dump", Mirror(0, 300, ranges=False)))) == BODY


def test_two_versions_are_never_joined(site, finder):
    url = site.on("/dump", mirror := Mirror(0, 300, 0))
    with pytest.raises(InputError):
        content(old := finder.find(url)[0])
    mirror.body, mirror.tag = BODY[::-1], '"2"'
    with pytest.raises(InputError, match="changed while"):
        content(old)
    assert content(*finder.find(url)) == BODY[::-1]
    assert not list(finder.downloads.iterdir())


def test_a_silent_server_is_given_up_on(site, tmp_path):
    url = site.on("/dump", lambda request: site.closing.wait())
    with pytest.raises(InputError, match=r"sent nothing for 0\.2 s"):
        DumpFinder(tmp_path, tmp_path, FetchSettings(seconds=0.2), lambda: None).find(url)


def test_an_s3_prefix_is_listed_and_its_downloads_resume(server, tmp_path, monkeypatch):
    for name, value in s3.environment(server("s3")).items():
        monkeypatch.setenv(name, value)
    client = open_s3_client({})
    client.create_bucket(Bucket="dumps")
    for key in ("views/pageviews-202502-user.bz2", "views/md5sums.txt", "views-old/pageviews-202402-user.bz2"):
        client.put_object(Bucket="dumps", Key=key, Body=BODY)
    (dump,) = DumpFinder(tmp_path, tmp_path, FetchSettings(), lambda: client).find("s3://dumps/views")
    dump.path.write_bytes(b"kept")
    assert (dump.named_day, content(dump)) == (date(2025, 2, 1), b"kept" + BODY[4:])


def test_months_are_filled_in_back_over_the_new_year():
    assert months_before("{year}/{year}{month}", date(2025, 2, 20), 2) == ["2024/202412", "2025/202501"]
    assert months_before("views.gz", date(2025, 2, 20), 2) == ["views.gz"]
