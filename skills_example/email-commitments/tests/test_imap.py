import json
import socket
import sys
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import imap_server
import new_mail
import pytest
import read_mail
import record_promises
from dovecot import ASCII_LOGIN, HOST, PASSWORD, Relay, running_dovecot
from imapclient import IMAPClient, exceptions
from mail_helpers import log, mail, read, stored

NOW = datetime.now(UTC)


@pytest.fixture(scope="module")
def server():
    with running_dovecot() as server:
        yield server


def job(number, days_ago=0, padding=0, **headers):
    sent = format_datetime(NOW - timedelta(days=days_ago))
    return mail(f"I'll do job {number}.\n\n" + "> padding\n" * padding, Date=sent, **headers)


class Account:
    def __init__(self, server):
        self.user = server.unused_accounts.pop()
        self.url = self.url_at(server.tls_port)
        self.client = server.client(self.user)

    def url_at(self, port, scheme="imaps"):
        return f"{scheme}://{self.user}@{HOST}:{port}"

    def add(self, number, folder="INBOX", days_ago=0, flags=(), **more):
        self.client.append(folder, job(number, days_ago, **more), flags, NOW - timedelta(days=days_ago))


@pytest.fixture
def account(server, ws, monkeypatch):
    monkeypatch.setenv("IMAP_PASSWORD", PASSWORD)
    monkeypatch.setenv("SSL_CERT_FILE", server.certificate)
    account = Account(server)
    with account.client:
        yield account


def jobs(ws):
    return [int(text.split()[-1]) for text in stored(ws, "Commitment", "description")]


def totals(capsys, *arguments):
    assert read_mail.main(list(arguments)) == 0
    return capsys.readouterr().out.splitlines()[-1].partition(", 0 skipped")[0]


@pytest.mark.parametrize("scheme", ["imaps", "imap"])
def test_inbox_and_sent_are_read_once_and_left_as_they_were(ws, server, account, capsys, scheme):
    url = account.url_at(server.tls_port if scheme == "imaps" else server.starttls_port, scheme)
    account.add(1)
    account.add(2, "Envoyés")
    account.add(8, flags=[r"\Draft"])
    account.add(9, flags=[r"\Deleted"])

    assert read_mail.main([url]) == 0
    assert jobs(ws) == [1, 2]
    assert "left out: 1 in drafts, 1 in trash" in capsys.readouterr().out
    account.client.select_folder("INBOX", readonly=True)
    assert account.client.get_flags([1]) == {1: (rb"\Recent",)}

    before = log(ws)
    assert totals(capsys, url) == "mails: 0 new, 0 already recorded"
    assert log(ws) == before
    account.add(3)
    assert totals(capsys, url) == "mails: 1 new, 0 already recorded"
    assert "gehe1m" not in log(ws)


def test_a_folder_by_name(ws, account, capsys):
    account.client.create_folder("Büro/客户 & Co")
    account.add(1, "Büro/客户 & Co")
    account.add(2)

    assert read_mail.main([f"{account.url}/Buro"]) == 2
    assert "Büro/客户 & Co" in capsys.readouterr().err
    assert totals(capsys, "--dry-run", f"{account.url}/B%C3%BCro/客户%20&%20Co").startswith("mails: 1 new")
    assert ws.connect().query() == []
    assert read_mail.main([f"{account.url}/Bu\u0308ro/客户 & Co"]) == 0
    assert jobs(ws) == [1]


def test_a_first_run_reads_30_days_and_an_earlier_since_reaches_back(ws, account, capsys):
    for number, days_ago in enumerate([400, 40, 20]):
        account.add(number, days_ago=days_ago)
    account.client.append("INBOX", job("9, which was imported today", days_ago=9_000))

    assert read_mail.main([account.url]) == 0
    assert "an earlier --since" in capsys.readouterr().err
    assert jobs(ws) == [2]
    assert totals(capsys, account.url, "--since", "60d") == "mails: 1 new, 1 already recorded"
    assert totals(capsys, account.url, "--since", "60d") == "mails: 0 new, 0 already recorded"
    assert jobs(ws) == [2, 1]


def test_what_a_later_since_passes_over_is_not_lost(ws, account):
    read_mail.main([account.url])
    for number, days_ago in enumerate([20, 4, 0]):
        account.add(number, days_ago=days_ago)

    read_mail.main([account.url, "--since", "2d"])
    assert jobs(ws) == [2]
    read_mail.main([account.url])
    assert jobs(ws) == [2, 0, 1]


def test_after_uidvalidity_changes_nothing_is_lost_or_doubled(ws, account, capsys):
    account.client.create_folder("Work")
    account.add(1, "Work")
    account.add(2, "Work", Message_ID="<2@example.com>")
    read_mail.main([f"{account.url}/Work"])

    account.client.delete_folder("Work")
    account.client.create_folder("Work")
    account.add(3, "Work")
    account.add(2, "Work", Message_ID="<2@example.com>")
    account.add(1, "Work")
    capsys.readouterr()
    assert read_mail.main([f"{account.url}/Work"]) == 0
    assert "renumbered Work" in capsys.readouterr().err
    read(ws, job(1))
    assert jobs(ws) == [1, 2, 3]


def test_a_dropped_connection_resumes_where_it_stopped(ws, server, account, capsys, monkeypatch):
    monkeypatch.setattr(imap_server, "_BYTES_PER_FETCH", 120_000)
    for number in range(6):
        account.add(number, padding=5_000)

    with closing(Relay(server.tls_port)) as relay:
        relay.allowance = 190_000
        assert read_mail.main([account.url_at(relay.port)]) == 7
        assert "The next run goes on from here" in capsys.readouterr().err
        assert jobs(ws) == [0, 1]

        relay.allowance = float("inf")
        assert totals(capsys, account.url_at(relay.port)) == "mails: 4 new, 0 already recorded"
    assert jobs(ws) == list(range(6))


def test_a_connection_that_comes_back_is_taken_up_in_the_same_run(ws, server, account, capsys, monkeypatch):
    monkeypatch.setattr(imap_server, "_BYTES_PER_FETCH", 120_000)
    for number in range(4):
        account.add(number, padding=5_000)

    with closing(Relay(server.tls_port)) as relay:
        relay.allowance, relay.recovers = 190_000, True
        assert totals(capsys, account.url_at(relay.port)) == "mails: 4 new, 0 already recorded"
    assert jobs(ws) == list(range(4))


@pytest.mark.parametrize("answer", ["disconnect-immediately", "no-after"])
def test_a_mail_that_the_server_cannot_give_holds_up_no_other(ws, capsys, monkeypatch, answer):
    with running_dovecot(f"imap_fetch_failure = {answer}") as server:
        monkeypatch.setenv("IMAP_PASSWORD", PASSWORD)
        monkeypatch.setenv("SSL_CERT_FILE", server.certificate)
        account = Account(server)
        with account.client:
            for number, folder in enumerate(["INBOX", "INBOX", "INBOX", "Envoyés"]):
                account.add(number, folder)
        [damaged] = [
            file for file in server.root.glob("home/*/Maildir/*/*,S=*") if b"job 1" in file.read_bytes()
        ]
        damaged.chmod(0)

        assert read_mail.main([account.url]) == 1
        assert "INBOX;UID=2: the server did not give it" in capsys.readouterr().err
        assert jobs(ws) == [0, 2, 3]

        damaged.chmod(0o600)
        assert totals(capsys, account.url) == "mails: 1 new, 0 already recorded"
    assert jobs(ws) == [0, 2, 3, 1]


def test_a_skipped_mail_is_tried_again_and_holds_up_no_other(ws, account, capsys):
    account.add(1, Subject="")
    account.add(2)
    schema = ws.root / "memory/ontology/schema.yaml"
    schema.write_text("types: {Message: {required: [subject]}}")

    assert read_mail.main([account.url]) == 1
    assert "INBOX;UID=1: " in capsys.readouterr().err
    schema.unlink()
    assert totals(capsys, account.url) == "mails: 1 new, 0 already recorded"
    assert jobs(ws) == [2, 1]


def test_the_model_reads_live_mail_and_the_rules_take_what_it_leaves(ws, account, capsys):
    account.add(1)
    account.add(2)
    new_mail.main([account.url])
    printed = capsys.readouterr().out
    new_mail.main([account.url])
    assert capsys.readouterr().out == printed

    promise = {"quote": "I'll do job 1", "description": "Job 1"}
    answer = {"id": json.loads(printed.splitlines()[0])["id"], "promises": [promise]}
    (ws.root / "answers.json").write_text(json.dumps(answer))
    assert record_promises.main([str(ws.root / "answers.json")]) == 0
    assert read_mail.main([account.url]) == 0
    assert stored(ws, "Commitment", "description") == ["Job 1", "Do job 2"]


def test_a_wrong_password(ws, account, capsys, monkeypatch):
    monkeypatch.setenv("IMAP_PASSWORD", "hunter2")
    assert read_mail.main([account.url]) == 2
    error = capsys.readouterr().err
    assert "refused the login" in error and "hunter2" not in error
    assert ws.connect().query() == []


@pytest.fixture
def login_url(server, monkeypatch):
    """An account of a server that seems to offer only LOGIN. Dovecot itself can't offer it alone."""
    monkeypatch.setattr(IMAPClient, "has_capability", lambda client, capability: False)
    monkeypatch.setenv("SSL_CERT_FILE", server.certificate)
    monkeypatch.setenv("IMAP_PASSWORD", ASCII_LOGIN[1])
    return f"imaps://{ASCII_LOGIN[0]}@{HOST}:{server.tls_port}/INBOX"


def test_a_server_without_auth_plain(login_url, capsys, monkeypatch):
    assert read_mail.main(["--dry-run", login_url]) == 0

    for password, complaint in [("hunter2", ": [AUTHENTICATIONFAILED] Auth"), (PASSWORD, "only ASCII")]:
        monkeypatch.setenv("IMAP_PASSWORD", password)
        assert read_mail.main(["--dry-run", login_url]) == 2
        assert complaint in capsys.readouterr().err


def test_a_refusal_that_repeats_the_password_is_not_shown(login_url, capsys, monkeypatch):
    def refuse(client, user, password):
        raise exceptions.LoginError(r'bad command: LOGIN ana "a \"plain\" \\word"')

    monkeypatch.setattr(IMAPClient, "login", refuse)
    assert read_mail.main(["--dry-run", login_url]) == 2
    assert "plain" not in capsys.readouterr().err


@pytest.mark.parametrize("scheme", ["imaps", "imap"])
@pytest.mark.parametrize("fault", ["authority", "name"])
def test_an_untrusted_certificate(server, account, capsys, monkeypatch, scheme, fault):
    url = account.url_at(server.tls_port if scheme == "imaps" else server.starttls_port, scheme)
    if fault == "authority":
        monkeypatch.delenv("SSL_CERT_FILE")
    else:
        url = url.replace(HOST, "localhost")
    assert read_mail.main([url]) == 2
    assert "is not trusted" in capsys.readouterr().err


def test_a_server_without_starttls_gets_no_password(capsys, monkeypatch):
    monkeypatch.setenv("IMAP_PASSWORD", "hunter2")
    commands = []

    def serve(listener):
        with listener.accept()[0] as connection:
            connection.sendall(b"* OK ready\r\n")
            for line in connection.makefile("rb"):
                tag, command = line.split()[:2]
                commands.append(command)
                connection.sendall(b"* CAPABILITY IMAP4rev1 AUTH=PLAIN\r\n" + tag + b" OK done\r\n")

    with socket.create_server((HOST, 0)) as listener:
        threading.Thread(target=serve, args=[listener], daemon=True).start()
        assert read_mail.main(["--dry-run", f"imap://ana@{HOST}:{listener.getsockname()[1]}"]) == 2
    assert "does not offer STARTTLS" in capsys.readouterr().err
    assert set(commands) == {b"CAPABILITY"}


@pytest.fixture
def silent_url():
    with socket.create_server((HOST, 0)) as listener:
        yield f"imaps://ana@{HOST}:{listener.getsockname()[1]}"


def test_a_silent_server_times_out(silent_url, capsys, monkeypatch):
    monkeypatch.setenv("IMAP_PASSWORD", "hunter2")
    assert read_mail.main(["--dry-run", "--timeout", "0.1", silent_url]) == 7
    assert "timed out" in capsys.readouterr().err


def test_a_missing_password_or_library_is_named(silent_url, capsys, monkeypatch):
    monkeypatch.delenv("IMAP_PASSWORD", raising=False)
    assert read_mail.main(["--dry-run", silent_url]) == 2
    assert "set IMAP_PASSWORD" in capsys.readouterr().err

    monkeypatch.setitem(sys.modules, "imapclient", None)
    assert read_mail.main(["--dry-run", silent_url]) == 2
    assert "ontobus[mail]" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["imaps://ana:hunter2@{place}"], "take the password out"),
        (["IMAP://ana@example.com:hunter2/x@{place}/INBOX"], "take the password out"),
        (["imaps://ana@{place}/INBOX?password=hunter2"], "take the password out"),
        (["imaps:/ana:hunter2@{place}"], "an IMAP address is"),
        (["imaps://{place}"], "an IMAP address is"),
        (["imaps://ana@{place}", "--password=hunter2"], "unrecognized arguments: --password"),
        (["imaps://ana@{place}", "imaps://bo@{place}"], "one IMAP account at a time"),
    ],
)
def test_refused_addresses_are_not_repeated(silent_url, capsys, arguments, complaint):
    with pytest.raises(SystemExit, match="2"):
        read_mail.main([argument.format(place=silent_url.partition("@")[2]) for argument in arguments])
    error = capsys.readouterr().err
    assert complaint in error and "hunter2" not in error
