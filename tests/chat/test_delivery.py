"""Each post arrives once, or else someone hears of it."""

import json
import socket
import subprocess
import sys
import time
from email.utils import formatdate

import pytest
import trustme

from reportgen.core.errors import Exit, SetupError
from reportgen.delivery.audience import Audience
from reportgen.delivery.chat import channel
from reportgen.workflows import outbox
from reportgen.workflows.deliver import send_round
from tests.chat.server import HANG_UP, STALL, TOKEN, webhook_server
from tests.delivery.mail_job import ANALYST, SENDER, TEAM, email_section

READER = "north@example.org"


def titles(service, room):
    return [post["title"] for post in service.posts(room)]


def with_alerts(job, service, **options):
    team = {"webhook": service.url("team"), **options}
    job.configure(team, {"webhook": service.url("ops"), "send": "alerts"})


def test_each_service_gets_the_report_once_without_mail(job, service):
    job.configure(*({name: service.url(name)} for name in ("slack", "teams", "webhook")))
    assert job.night().exit_code == job.send().exit_code == Exit.DONE
    assert job.send(release=job.folder.run().run_id).exit_code == Exit.DONE
    assert len(service.requests) == 3
    assert job.history() == ["3 delivered"]


def test_a_held_report_is_not_posted_until_it_is_released(job, service):
    with_alerts(job, service)
    assert job.night(hold_reasons=["A leak."]).exit_code == Exit.HELD
    assert job.command("send", "--repost", job.folder.run().run_id).exit_code == Exit.DONE
    assert (titles(service, "team"), titles(service, "ops")) == ([], ["Held: Prices"])
    assert job.send(release=job.folder.run().run_id).exit_code == Exit.DONE
    assert (titles(service, "team"), titles(service, "ops")) == (["Prices"], ["Held: Prices"])


def test_readers_hear_of_no_trouble(job, service):
    job.configure({"slack": service.url("team")})
    job.fail()
    assert job.night(hold_reasons=["A leak."]).exit_code == Exit.HELD
    assert service.requests == []
    assert sorted(job.history()) == ["held", "none"]


def test_a_channel_takes_the_alerts_in_place_of_the_sender(job, service, inbox):
    ops = {"webhook": service.url("ops"), "send": "alerts"}
    job.configure(ops, email=email_section(inbox, alert_to=[]))
    job.night(notices=["The data is stale."])
    job.fail("No table.")
    assert titles(service, "ops") == ["Notice: Prices", "Failed: prices"]
    assert (len(inbox.to(TEAM)), inbox.to(SENDER)) == (1, [])
    service.scripts["ops"] = [(404, {}, "no_service")]
    job.fail("No table.")
    assert "404 no_service" in inbox.to(SENDER)[0].text


@pytest.mark.parametrize("as_date", [False, True])
def test_a_busy_service_is_left_alone_for_as_long_as_it_asks(job, service, monkeypatch, as_date):
    waits = []
    monkeypatch.setattr("reportgen.delivery.courier.time.sleep", waits.append)
    job.configure({"slack": service.url("team")})
    asked = formatdate(time.time() + 60, usegmt=True) if as_date else "60"
    service.scripts["team"] = [(429, {"Retry-After": asked}, "rate_limited")]
    assert job.night().exit_code == Exit.DONE
    assert waits == [pytest.approx(60, abs=10 * as_date)]
    assert len(service.posts("team")) == 1


@pytest.mark.parametrize(
    ("answer", "tries"),
    [
        ((429, {"Retry-After": "3600"}, ""), 1),
        ((429, {"Retry-After": "soon"}, ""), 4),
        ((500, {}, "rollup_error"), 4),
        ((503, {}, "<html>Down</html>"), 4),
        ((404, {}, "no_service"), 1),
        ((307, {"Location": "/services/other/x"}, ""), 1),
    ],
)
def test_a_post_that_was_not_taken_waits_and_stops_no_other(job, service, inbox, answer, tries):
    hooks = {"slack": service.url("team")}, {"teams": service.url("board")}
    job.configure(*hooks, email=email_section(inbox))
    service.scripts["team"] = [answer] * tries
    assert job.night().exit_code == Exit.UNDELIVERED
    assert len(service.requests) == tries + 1
    assert f"answered {answer[0]}" in inbox.to(ANALYST)[0].text
    assert job.history() == ["3 delivered, 1 pending"]
    assert job.command("send").exit_code == Exit.DONE
    assert len(service.posts("team")) == len(service.posts("board")) == len(inbox.to(TEAM)) == 1


def test_a_mail_server_that_is_down_is_reported_in_chat(job, service, inbox):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        email = email_section(inbox, smtp={"port": closed.getsockname()[1], "retries": 0})
        job.configure({"webhook": service.url("team"), "send": "both"}, email=email)
        assert job.night().exit_code == Exit.UNDELIVERED
    assert titles(service, "team") == ["Prices", "Not delivered: prices"]


def test_a_refused_post_is_final_until_it_is_released(job, service):
    with_alerts(job, service)
    service.scripts["team"] = [(400, {}, "invalid_payload")]
    assert job.night().exit_code == Exit.UNDELIVERED
    assert job.send().exit_code == Exit.DONE
    assert job.history() == ["1 refused"]
    job.send(release=job.folder.run().run_id)
    assert titles(service, "team") == ["Prices"]


@pytest.mark.parametrize("answer", [HANG_UP, STALL, (504, {}, ""), (302, {"Location": "/"}, "")])
def test_a_post_that_may_have_arrived_is_repeated_only_on_request(job, service, answer):
    with_alerts(job, service, timeout="0.5s")
    service.scripts["team"] = [answer]
    delivery = job.night()
    assert delivery.exit_code == Exit.UNDELIVERED
    assert "may have arrived" in service.posts("ops")[0]["headline"]
    run_id = job.folder.run().run_id
    assert job.send().exit_code == job.send(release=run_id).exit_code == Exit.DONE
    assert (len(service.requests), job.history()) == (2, ["1 unconfirmed"])
    assert f"--repost {run_id}" in delivery.problems[0]
    assert job.command("send", "--repost", run_id).exit_code == Exit.DONE
    assert (len(service.requests), job.history()) == (3, ["1 delivered"])


def test_a_mute_service_puts_only_one_of_a_backlog_in_doubt(job, service):
    job.configure({"webhook": service.url("team")})
    for title in ("Monday", "Tuesday", "Wednesday"):
        job.queue(title=title)
    service.scripts["team"] = [HANG_UP]
    job.send()
    assert job.history() == ["1 pending", "1 pending", "1 unconfirmed"]
    job.send()
    assert titles(service, "team") == ["Monday", "Tuesday", "Wednesday"]


def test_a_kill_after_the_post_went_out_repeats_nothing_and_is_reported(job, service):
    with_alerts(job, service)
    job.queue()
    service.scripts["team"] = [STALL]
    with subprocess.Popen([sys.executable, "-m", "reportgen", "send", job.file]) as process:
        assert service.stalled.wait(60)
        process.kill()
    assert job.send().exit_code == Exit.UNDELIVERED
    assert job.send().exit_code == Exit.DONE
    assert titles(service, "team") == ["Prices"]
    assert titles(service, "ops") == ["Not delivered: prices"]


@pytest.mark.parametrize("failing_write", [0, 1])
def test_a_disk_that_fills_repeats_nothing(job, service, monkeypatch, failing_write):
    job.configure({"webhook": service.url("team")})
    save, writes = outbox.save_record, []

    def filling(*arguments):
        writes.append(arguments)
        if len(writes) > failing_write:
            raise SetupError("The disk is full.")
        save(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(outbox, "save_record", filling)
        job.night()
    job.send()
    assert titles(service, "team") == ["Prices"]


def test_a_new_address_gets_what_was_waiting_and_the_order_does_not_matter(job, service):
    sound, dead = {"webhook": service.url("sound")}, {"webhook": service.url("dead")}
    job.configure(sound, dead)
    service.scripts["dead"] = [(410, {}, "channel_is_archived")]
    job.night()
    job.configure({"webhook": service.url("new")}, sound)
    assert job.send().exit_code == Exit.DONE
    assert titles(service, "sound") == titles(service, "new") == ["Prices"]


def test_two_new_addresses_cannot_be_told_apart_so_neither_risks_a_repeat(job, service):
    job.configure({"webhook": service.url("a")}, {"webhook": service.url("b")})
    service.scripts["b"] = [(404, {}, "")]
    job.night()
    job.configure({"webhook": service.url("c")}, {"webhook": service.url("d")})
    job.send()
    assert (len(service.requests), job.history()) == (2, ["1 delivered, 1 dropped"])


def test_each_channel_has_its_own_when(job, service, inbox):
    job.configure({"webhook": service.url("team"), "when": "changed"}, email=email_section(inbox))
    job.night(title="Monday")
    assert "not sent by webhook" in job.night(title="Tuesday", changed=False).messages[0]
    job.night(title="Wednesday", hold_reasons=["A leak."])
    job.night(title="Thursday", changed=False)  # news to those who never saw Wednesday's
    assert titles(service, "team") == ["Monday", "Thursday"]
    assert len(inbox.to(TEAM)) == 3


def test_a_backlog_keeps_to_slacks_rate(job, service, monkeypatch):
    monkeypatch.setitem(channel.SECONDS_BETWEEN_POSTS, "slack", 0.2)
    job.configure({"slack": service.url("team")})
    job.queue()
    job.night()
    first, second = service.times()
    assert second - first >= 0.2


def test_a_broken_config_is_reported_by_its_sound_channels_and_loses_no_post(job, service):
    with_alerts(job, service)
    sound = job.file.read_text()
    job.queue()
    values = json.loads(sound)
    values["notify"][0]["webhook"] = "${UNSET_WEBHOOK}"
    job.file.write_text(json.dumps(values))
    assert job.command("run").exit_code == Exit.BAD_INPUT
    assert "UNSET_WEBHOOK" in service.posts("ops")[0]["text"]
    assert job.history() == ["1 alert delivered", "1 pending"]
    job.file.write_text(sound)
    job.send()
    assert (titles(service, "team"), len(service.posts("ops"))) == (["Prices"], 1)


@pytest.mark.parametrize("section", ["email", "notify"])
def test_a_misspelt_section_loses_nothing_that_waits(job, service, inbox, section):
    job.configure({"webhook": service.url("team"), "send": "both"}, email=email_section(inbox))
    sound = job.file.read_text()
    job.queue()
    job.file.write_text(sound.replace(f'"{section}"', f'"{section}l"'))
    assert job.command("run").exit_code == Exit.BAD_INPUT
    job.file.write_text(sound)
    job.send()
    assert (titles(service, "team").count("Prices"), len(inbox.to(TEAM))) == (1, 1)


def test_the_alert_about_a_broken_alert_channel_waits_until_that_is_mended(job, service):
    with_alerts(job, service)
    job.night()
    sound = job.file.read_text()
    job.file.write_text(sound.replace('"alerts"', '"alert"'))
    assert job.command("run").exit_code == Exit.BAD_INPUT
    job.file.write_text(sound)
    job.send()
    assert titles(service, "ops") == ["Failed: prices"]


def test_word_of_a_segments_refused_mail_waits_for_the_alerts_channel(job, service, inbox):
    email = email_section(inbox, to_by={"north": [READER]})
    job.configure({"webhook": service.url("ops"), "send": "both"}, email=email, by="region")
    analysts, job.audience = job.audience, Audience.of_segment(job.config, "north", [READER])
    job.queue()
    inbox.script[READER] = ["550 No such user"]
    service.scripts["ops"] = [(404, {}, "")]
    for _ in range(2):
        send_round(job.config, analysts, [(job.folder, job.audience)])
    assert (titles(service, "ops"), len(inbox.to(ANALYST))) == (["Not delivered: prices"], 1)


def test_the_address_is_kept_out_of_everything_even_if_the_server_quotes_it(job, service):
    with_alerts(job, service)
    url = service.url("team")
    service.scripts["team"] = [(404, {}, f"Cannot POST {url} ({TOKEN[:14]}...) {TOKEN}")] * 2
    job.night()
    said = [job.command("send").output, job.command("history", "--json").output]
    said += [repr(job.config), json.dumps(job.config.document.without_secrets())]
    said += [path.read_text() for path in job.folder.path.rglob("*.json")]
    said.append(json.dumps(service.posts("ops")))
    assert "404 Cannot POST" in said[0]
    assert not any(TOKEN[:12] in text for text in said)


def test_certificates_are_verified_and_checking_posts_nothing(job, tmp_path, monkeypatch):
    authority = trustme.CA()
    with webhook_server(authority) as service:
        job.configure({"teams": service.url("team")})
        with pytest.raises(SetupError, match="certificate is not trusted"):
            job.check_login()
        assert "SSL_CERT_FILE" in job.night().problems[0]
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert "accepts the connection" in job.check_login()
        assert service.requests == []
        assert job.send().exit_code == Exit.DONE
        assert len(service.posts("team")) == 1


def test_a_proxy_is_used_but_not_for_loopback(job, service, monkeypatch):
    with webhook_server() as proxy:
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, proxy.origin)
        monkeypatch.setenv("no_proxy", "")
        job.configure({"slack": service.url("team")})
        assert job.night().exit_code == Exit.DONE
        assert proxy.requests == []
        # The same server, taken for a distant one. This proxy refuses the tunnel.
        monkeypatch.setattr("reportgen.delivery.web.is_loopback", lambda _: False)
        proxy.scripts[""] = [(403, {}, "")] * 2
        job.configure({"slack": service.url("team").replace("http", "https"), "retries": 0})
        with pytest.raises(SetupError, match="HTTPS_PROXY"):
            job.check_login()
        job.night()
    assert [method for _, method, *_ in proxy.requests] == ["CONNECT"] * 2
    assert job.history()[0] == "1 pending"
