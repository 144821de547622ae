import json
import shutil
import ssl
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import dagster as dg
import feedparser
import pytest
import trustme

from tldr_assets.project import editions
from tldr_assets.project.channels import smtp
from tldr_assets.project.delivering import deliver, has_work
from tldr_assets.project.folder import Project
from tldr_assets.project.health import mail
from tldr_assets.sources import fetch
from tldr_assets_tests.mailboxes import Mailbox, set_readers
from tldr_assets_tests.projects import OIL_CUT, OIL_FIELD, Home
from tldr_assets_tests.sites import serving

MORNING = datetime(2026, 3, 6, 7, tzinfo=UTC)
ANA, BEN = {"email": "ana@example.org", "hour": 0}, {"email": "Ben <ben@example.org>", "hour": 0}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home.create(tmp_path_factory.mktemp("delivering") / "project")
    set_readers(home, ana=ANA, ben=BEN)
    home.drop("2026-03-06", OIL_CUT).call("run")
    return home


@pytest.fixture
def box():
    return Mailbox()


@pytest.fixture
def home(built, box, tmp_path):
    home = Home(shutil.copytree(built.path, tmp_path / "project", copy_function=shutil.copy))
    return home.configure(delivery={"smtp": box.settings()})


def recipients(box):
    return [each["To"].addresses[0].username for each in box.mails]


def test_only_a_delivery_sends_and_only_once(home, box):
    with box.serving():
        home.call("run", "--from", "2026-03-05", "--to", "2026-03-06")
        assert "ana: would send by email" in home.call("deliver", "--dry-run")
        assert not box.mails and not (home.path / "data/state/editions").exists()
        home.call("deliver")
        home.call("run", "--from", "2026-03-05", "--to", "2026-03-06")
        assert "nothing has been built" in home.call("deliver", "--now")
    assert recipients(box) == ["ana", "ben"]
    assert box.mails[0]["Subject"] == "OPEC cuts crude oil production (1 new)"


def test_deliveries_at_once_send_once(home, box):
    with box.serving(), ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: deliver(Project(home.path), now=MORNING), range(4)))
    assert recipients(box) == ["ana", "ben"]


def test_a_server_that_is_down_delays_editions_and_loses_none(home, box):
    assert "can't be reached: connection refused" in home.call("deliver", "--reader", "ana", exit_code=1)
    home.drop("2026-03-07", OIL_FIELD).call("run")
    home.call("deliver", "--now", "--reader", "ana", exit_code=1)
    with box.serving():
        output = home.call("deliver", "--reader", "ana")
    assert "by file" not in output
    assert [each["Subject"].partition(" (")[0] for each in box.mails] == [OIL_CUT["title"], OIL_FIELD["title"]]
    assert len(list((home.path / "data/editions").glob("*/ana*.html"))) == 2


@pytest.mark.parametrize(
    "address", ["gone@example.org", "ana", "a@example.org\nBcc: b@example.org", "a@b.org, c@d.org"]
)
def test_a_bad_address_stops_nobody_else_and_its_edition_follows_the_correction(home, box, address):
    box.refusing["gone@example.org"] = "550 No such user"
    set_readers(home, ana=ANA | {"email": address}, ben=BEN)
    with box.serving():
        assert "ana: failed by email" in home.call("deliver", exit_code=1)
        assert recipients(box) == ["ben"]
        set_readers(home, ana=ANA, ben=BEN)
        home.call("deliver")
    assert recipients(box) == ["ben", "ana"]


def test_a_damaged_record_stops_nobody_else(home, box):
    with box.serving():
        home.call("deliver", "--reader", "ana")
        next((home.path / "data/state/editions").glob("*/ledger.json")).write_text('{"issues": 3}')
        assert "ledger.json is damaged" in home.call("deliver", exit_code=1)
    assert recipients(box) == ["ana", "ben"]


@pytest.fixture
def tls(home):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(home.path / "ca.pem")
    return context


@pytest.mark.parametrize(
    ("offers", "given", "is_local", "fault"),
    [
        ("tls_context", {"ca_file": "ca.pem"}, False, None),
        ("ssl_context", {"ca_file": "ca.pem", "security": "tls"}, False, None),
        (None, {}, True, None),
        ("tls_context", {}, False, "certificate that can't be trusted"),
        ("ssl_context", {"security": "tls"}, False, "certificate that can't be trusted"),
        (None, {}, False, "doesn't offer STARTTLS"),
        (None, {"security": "none"}, False, "not sent to"),
    ],
)
def test_a_password_needs_verified_tls_except_on_loopback(home, box, tls, monkeypatch, offers, given, is_local, fault):
    if not is_local:
        monkeypatch.setattr(smtp, "_is_loopback", lambda connection: False)
    home.configure(delivery={"smtp": box.settings(user="news", password="hunter2", **given)})
    with box.serving(auth_require_tls=False, **{offers: tls} if offers else {}):
        output = home.call("deliver", "--reader", "ana", exit_code=1 if fault else 0)
    assert box.logins == ([] if fault else [("hunter2", not is_local)])
    assert (fault or "sent by email") in output and "hunter2" not in output


def test_doctor_tries_the_login_and_sends_nothing(home, box):
    with box.serving(auth_require_tls=False):
        assert mail.mail_server.look(Project(home.path)) == f"127.0.0.1:{box.port}, without TLS"
        home.configure(delivery={"smtp": box.settings(user="news", password="wrong")})
        set_readers(home, ana={"email": "ana"})
        output = home.call("doctor", exit_code=1)
    assert "refused the login (535)" in output and "'ana' is not one email address" in output
    assert not box.mails


def test_a_webhook_is_retried_follows_no_redirect_and_its_url_stays_secret(home, monkeypatch):
    statuses, posts = [307, 500, 200], []

    def receive(request):
        posts.append(json.loads(request.rfile.read(int(request.headers["Content-Length"]))))
        request.answer(status=statuses.pop(0), Location="/elsewhere")

    set_readers(home.configure(), ana={"webhook": "Ops", "hour": 0})
    with serving() as site:
        monkeypatch.setattr(site.RequestHandlerClass, "do_POST", site.RequestHandlerClass.do_GET, raising=False)
        monkeypatch.setenv("TLDR_ASSETS_DELIVERY__WEBHOOKS__OPS", site.on("/SECRET", receive))
        outputs = [home.call("deliver", exit_code=code) for code in (1, 1, 0, 0)]
    assert site.paths() == ["/SECRET"] * 3 and "answered 500" in outputs[1]
    assert posts[0] == posts[2] and OIL_CUT["title"] in posts[2]["text"]
    stored = [path.read_text() for path in (home.path / "data/state/editions").rglob("*.json")]
    assert "SECRET" not in "".join(outputs + stored)


def test_a_webhook_needs_tls_except_on_loopback(home, monkeypatch):
    monkeypatch.setattr(fetch, "_is_loopback", lambda host: False)
    set_readers(home, ana={"webhook": "ops", "hour": 0}, ben={"webhook": "unknown", "hour": 0})
    with serving() as site:
        output = home.configure(delivery={"webhooks": {"ops": site.put("/hook")}}).call("deliver", exit_code=1)
    assert "ops is not an https address" in output and "no URL named unknown" in output


def test_a_feed_has_only_the_editions_that_went_out(home):
    home.configure(delivery={"atom": True})
    assert not feedparser.parse(editions.atom_feed(Project(home.path), "ana")).entries
    home.call("deliver")
    feeds = [feedparser.parse((home.path / f"data/editions/feeds/{name}.atom").read_bytes()) for name in ("ana", "ben")]
    assert [entry.title for entry in feeds[0].entries] == ["OPEC cuts crude oil production (1 new)"]
    assert feeds[0].feed.id != feeds[1].feed.id and feeds[0].entries[0].id != feeds[1].entries[0].id


def test_the_schedule_asks_for_a_run_only_when_there_is_something_to_send(home, box):
    definitions = home.configure(delivery={"smtp": box.settings(password="hunter2")}).definitions()
    job, schedule = definitions.resolve_job_def("deliver"), definitions.resolve_schedule_def("deliver_when_due")
    with dg.instance_for_test() as instance:

        def is_asked_for():
            with dg.build_schedule_context(instance, scheduled_execution_time=datetime.now(UTC)) as context:
                return bool(schedule.evaluate_tick(context).run_requests)

        assert is_asked_for()
        assert not job.execute_in_process(raise_on_error=False).success
        assert not is_asked_for() and has_work(Project(home.path), datetime.now(UTC) + timedelta(minutes=16))
        with box.serving(auth_require_tls=False):
            assert job.execute_in_process().success
    assert recipients(box) == ["ana", "ben"]
    assert not has_work(Project(home.path), datetime.now(UTC) + timedelta(days=1))
