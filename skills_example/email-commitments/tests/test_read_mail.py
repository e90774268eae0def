import base64
import os
import subprocess
import sys
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
import read_mail
from mail_helpers import SAMPLE, log, mail, mbox, people, read, stored, write

import ontobus

TOKEN = "ghp_" + "a1B2" * 9


def test_the_sample_is_recorded_once(ws):
    assert read_mail.main([str(SAMPLE)]) == 0

    graph = ws.connect()
    found = [
        (
            graph.get(one["owner"]).properties["name"],
            one["due"],
            graph.get(one["source_message"]).properties["subject"],
        )
        for one in (commitment.properties for commitment in graph.query("Commitment"))
    ]
    assert found == [
        ("Priya Raman", "2026-03-06", "Quarterly report"),
        ("Tomas Lindqvist", "2026-03-05T15:00:00+01:00", "Re: Quarterly report"),
        ("Zoë Marchand", "2026-03-10", "Staging access"),
    ]
    before = log(ws)
    assert read_mail.main([str(SAMPLE)]) == 0
    assert log(ws) == before


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: f"\n\n{text.rstrip()}".encode(),
    ],
)
def test_an_mbox_reads_the_same_however_it_was_saved(ws, capsys, saved):
    read_mail.main(["--dry-run", str(SAMPLE)])
    expected = capsys.readouterr().out.replace(" (dry run)", "")

    assert read(ws, saved(SAMPLE.read_text())) == 0
    assert capsys.readouterr().out == expected


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("I’ll pay 5 € to Zoë", "cp1252", "windows-1252"),
        ("I’ll pay 5 € to Zoë", "cp1252", "iso-8859-1"),
        ("I’ll pay 5 € to Zoë", "utf-8", "utf-8"),
        ("I’ll pay 5 € to Zoë", "utf-16", "utf-16"),
        ("I'll pay Жанна", "koi8-r", "koi8-r"),
        ("I'll pay 山田", "iso-2022-jp", "iso-2022-jp"),
        ("I'll pay 髙橋 ①", "cp932", "Shift_JIS"),
        ("I'll pay สมชาย", "cp874", "windows-874"),
        ("I'll pay דנה", "iso-8859-8", "iso-8859-8-i"),
        ("I'll pay Zoë", "utf-8", "unknown-8bit"),
    ],
)
def test_a_body_is_read_in_the_charset_that_it_declares(ws, text, encoding, label):
    body = base64.b64encode(text.encode(encoding))
    read(ws, mail(body, Content_Type=f"text/plain; charset={label}", Content_Transfer_Encoding="base64"))
    assert stored(ws, "Message", "content") == [text]


def test_a_charset_is_never_guessed(ws, capsys):
    read(ws, mail("I'll pay Zoë".encode("cp1252"), Content_Type="text/plain; charset=utf-8"))
    read(ws, mail(b"I'll pay Bo", Content_Type="text/plain; charset=no-such-charset"))
    assert stored(ws, "Message", "content") == ["I'll pay Zo\ufffd"]
    assert "its charset is unknown" in capsys.readouterr().err


def test_headers_encoded_raw_and_as_outlook_writes_them(ws):
    headers = {
        "From": "=?utf-8?q?Marchand=2C_Zo=C3=AB?= <ZOE@example.com>",
        "To": '"Øst, Bo" <bo@example.com>; cy@example.com;',
        "Cc": "undisclosed-recipients:;",
        "Subject": "Re: =?utf-8?b?w4l0w6k=?=\n =?iso-8859-1?q?_d=E9j=E0?= vu",
    }
    read(ws, mail(**headers))

    assert stored(ws, "Person", "name") == ["Marchand, Zoë", "Øst, Bo", "cy@example.com"]
    assert stored(ws, "Person", "email")[0] == "zoe@example.com"
    assert stored(ws, "Message", "subject") == ["Re: Été déjà vu"]


def test_attachments_are_not_read(ws):
    message, attached = EmailMessage(), EmailMessage()
    message["From"] = "ana@example.com"
    message.set_content("<p>I'll call.</p>", subtype="html")
    attached.set_content("I'll cook.")
    message.add_attachment(attached)
    message.add_attachment("I'll pay.", filename="notes.txt")

    read(ws, message.as_bytes())
    assert stored(ws, "Commitment", "description") == ["Call"]


@pytest.mark.parametrize("subtype", ["plain", "html"])
def test_the_text_goes_on_below_a_picture(ws, subtype):
    message = EmailMessage()
    message["From"] = "ana@example.com"
    message.set_content("I'll call.", subtype=subtype)
    message.add_attachment(b"\x89PNG", "image", "png", disposition="inline")
    message.add_attachment("I'll cook.", subtype=subtype, disposition="inline")
    message.add_attachment("I'll pay.", subtype=subtype, disposition="inline", filename="notes.txt")

    read(ws, message.as_bytes())
    assert stored(ws, "Commitment", "description") == ["Call", "Cook"]


def test_a_mail_with_nothing_to_read_is_counted(ws, capsys):
    read(ws, mbox(mail("> I'll call."), mail("AAAA", Content_Type="application/pkcs7-mime")))
    assert "left out: 2 with no words of the sender's\n" in capsys.readouterr().out


def test_a_name_cannot_pass_for_the_totals(ws, capsys):
    read(ws, mail(From='"mails: 0 new" <ana@example.com>'))
    assert capsys.readouterr().out.startswith('"mails: 0 new": Send the report')


def test_colour_codes_are_dropped_whole(ws):
    read(ws, mail("\x1b[1;32mI'll call the bank.\x1b[0m"))
    assert stored(ws, "Commitment", "description") == ["Call the bank"]


def test_a_repeated_to_loses_no_recipient(ws):
    read(ws, b"To: bo@example.com\n" + mail(To="cy@example.com"))
    assert [len(ids) for ids in stored(ws, "Commitment", "promised_to")] == [2]


def test_a_mail_with_no_id_is_known_by_its_content(ws):
    body = "From here on, I'll lock up."
    read(ws, mail(body).replace(b"\n", b"\r\n"))
    read(ws, mbox(mail(body), mail(f">{body}"), mail("I'll cook.")), "all.mbox")
    assert stored(ws, "Commitment", "description") == ["Lock up (re: Report)", "Cook (re: Report)"]


def test_a_maildir_without_its_drafts_and_trash(ws):
    names = ["cur/1:2,S", "new/2", "cur/3:2,DS", "cur/4:2,ST", "tmp/5.eml", ".Junk/cur/6", "dovecot.index"]
    for number, name in enumerate(names, 1):
        (ws.root / "Mail" / name).parent.mkdir(parents=True, exist_ok=True)
        (ws.root / "Mail" / name).write_bytes(mail(f"I'll do job {number}."))

    assert read_mail.main([str(ws.root / "Mail")]) == 0
    assert stored(ws, "Commitment", "description") == ["Do job 1", "Do job 2"]


def test_secrets_are_masked_wherever_they_stand(ws, capsys):
    key = "-----BEGIN RSA PRIVATE KEY-----\nMIIEpAIBAAKCAQEA\n-----END RSA PRIVATE KEY-----"
    body = f"{key}\n\nPassword: hunter2\n\nI'll revoke {TOKEN} today."
    subject = f"=?utf-8?b?{base64.b64encode(TOKEN.encode()).decode()}?="
    headers = {"From": f"{TOKEN} <ana@example.com>", "To": f"{TOKEN}@example.com", "Message_ID": f"<{TOKEN}>"}

    assert read(ws, mail(body, Subject=subject, **headers)) == 0
    assert stored(ws, "Commitment", "description") == ["Revoke [redacted GitHub token] today"]
    everything = (log(ws) + capsys.readouterr().out).lower()
    assert [secret for secret in ("a1b2a1b2", "miiep", "hunter2") if secret in everything] == []


def test_a_huge_mail_is_cut(ws):
    assert read(ws, mail("I'll call.\n\n" + "word " * 1_000_000)) == 0
    assert [len(content) for content in stored(ws, "Message", "content")] == [20_000]
    assert stored(ws, "Commitment", "description") == ["Call (re: Report)"]


@pytest.mark.parametrize(
    "broken", [mail(From=""), b"\x89PNG\0\xff\n", mail(Content_Type="multipart/mixed; boundary=lost")]
)
def test_one_broken_mail_is_reported_and_the_rest_go_through(ws, capsys, broken):
    assert read(ws, mbox(mail("I'll call."), broken, mail("I'll cook.", Date="soon")), "all.mbox") == 1
    assert "all.mbox:8: it " in capsys.readouterr().err
    assert stored(ws, "Commitment", "description") == ["Call (re: Report)", "Cook (re: Report)"]


@pytest.mark.parametrize("rival_sender", ["ana@example.com", "bo@example.com"])
@pytest.mark.parametrize("moment", ["Message", "Commitment"])
def test_a_rival_run_that_commits_in_mid_transaction(ws, monkeypatch, moment, rival_sender):
    method = "ensure" if moment == "Message" else "create"
    original = getattr(ontobus.Transaction, method)

    def interrupted(tx, type, *arguments):
        if type == moment:
            monkeypatch.setattr(ontobus.Transaction, method, original)
            read(ws, mail(Message_ID="<1@example.com>", From=rival_sender), "rival.eml")
        return original(tx, type, *arguments)

    monkeypatch.setattr(ontobus.Transaction, method, interrupted)
    assert read(ws, mail(Message_ID="<1@example.com>")) == 0
    assert [len(ws.connect().query(type)) for type in ("Message", "Commitment")] == [1, 1]


def test_racing_processes_record_each_mail_once(ws):
    mails = [mail(f"I'll do job {number}.", From=f"p{number % 5}@example.com") for number in range(40)]
    (ws.root / "all.mbox").write_bytes(mbox(*mails))
    runs = []
    for _ in range(3):
        with open(ws.root / "all.mbox") as stdin:
            runs.append(subprocess.Popen([sys.executable, read_mail.__file__, "-"], stdin=stdin))

    assert [run.wait() for run in runs] == [0, 0, 0]
    assert [len(ws.connect().query(type)) for type in ("Person", "Message", "Commitment")] == [5, 40, 40]


def test_a_promise_is_made_to_those_in_to_or_else_in_cc(ws):
    mails = [mail(To="bo@example.com, cy@example.com", Cc="di@example.com"), mail(Cc="di@example.com")]
    mails = [f"Message-ID: <{n}@example.com>\n".encode() + one for n, one in enumerate([*mails, mail()])]
    read(ws, mbox(*mails))

    emails = people(ws)
    assert [[emails[id] for id in ids] for ids in stored(ws, "Commitment", "promised_to")] == [
        ["bo@example.com", "cy@example.com"],
        ["di@example.com"],
        [],
    ]


def test_me_lasts_and_can_be_taken_back(ws, capsys):
    read(ws, mail())
    me = ["--me", "ANA@example.com", "--me", "Ana <ana@work.example>"]
    assert read_mail.main(me) == 0
    read(ws, mail("I'll cook.", From="Ana Ruiz <ana@work.example>"))
    assert stored(ws, "Person", "me") == [True, True]
    assert stored(ws, "Person", "name") == ["Ana", "Ana Ruiz"]

    before = log(ws)
    read_mail.main(me)
    read_mail.main(["--dry-run", "--me", "bo@example.com"])
    read_mail.main(["--not-me", "cy@example.com"])
    assert log(ws) == before
    assert "cy@example.com was not marked" in capsys.readouterr().err

    read_mail.main(["--not-me", "ana@example.com"])
    assert stored(ws, "Person", "me") == [None, True]


def test_since_leaves_out_old_mail_until_an_earlier_one_is_given(ws, capsys):
    mails = [mail("I'll call.", Date="Mon, 01 May 2000 09:00:00 -0700"), mail("I'll cook."), mail(Date="")]
    folder = write(ws.root / "mail", {"all.mbox": mbox(*mails)})

    read_mail.main([folder, "--since", "2026-03-04"])
    assert capsys.readouterr().out.splitlines()[-2:] == [
        "left out: 1 from before 2026-03-04",
        "mails: 2 new, 0 already recorded, 0 skipped; new commitments: 2",
    ]
    read_mail.main([folder, "--since", "2000-05-01"])
    assert stored(ws, "Commitment", "description")[2:] == ["Call (re: Report)"]
    assert capsys.readouterr().err == ""


def test_old_mail_is_read_with_a_note(ws, capsys):
    read(ws, mail(Date=datetime.now(UTC).isoformat()))
    assert capsys.readouterr().err == ""

    read(ws, mbox(*(mail(Date=f"Mon, 01 May 2000 0{hour}:00:00 -0700") for hour in (8, 9))))
    [note] = capsys.readouterr().err.splitlines()
    assert "2000-05-01" in note and "--since" in note
    assert len(stored(ws, "Commitment", "description")) == 3


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "required: PATH"),
        (["missing.mbox"], "no such file or folder: missing.mbox"),
        (["-", "--since", "04/03/2026"], "not a day"),
        (["-", "--since", "2999-01-01"], "in the future"),
        (["--me", "ana@example.com,bo@example.com"], "not one mail address"),
    ],
)
def test_bad_arguments(capsys, arguments, complaint):
    with pytest.raises(SystemExit, match="2"):
        read_mail.main(arguments)
    assert complaint in capsys.readouterr().err


def test_a_closed_pipe_is_quiet_and_loses_no_mail(ws):
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    command = [sys.executable, read_mail.__file__, SAMPLE, "--since", "2026-01-01"]
    result = subprocess.run(command, stdout=writing_end, stderr=subprocess.PIPE)
    os.close(writing_end)

    assert (result.returncode, result.stderr) == (0, b"")
    assert len(ws.connect().query("Commitment")) == 3
