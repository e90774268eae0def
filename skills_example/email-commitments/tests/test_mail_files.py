"""Mail as mail programs and archives keep it."""

import gzip

import pytest
import read_mail
from mail_helpers import mail, mbox, write

TWO = [mail("I'll call the bank."), mail("I'll book the room.")]
PROMISES = ["Ana: Call the bank (due unknown)", "Ana: Book the room (due unknown)"]
TOTAL = "mails: 2 new, 0 already recorded, 0 skipped; new commitments: 2 (dry run)"


@pytest.fixture
def printed(tmp_path, capsys):
    def read(files, path="", code=0):
        write(tmp_path, files)
        assert read_mail.main(["--dry-run", "--since", "2026-01-01", str(tmp_path / path)]) == code
        output = capsys.readouterr()
        return (output.err + output.out).replace(f"{tmp_path}/", "").splitlines()

    return read


def thunderbird(*mails, envelope=b"From - Wed Mar 04 09:12:00 2026\n"):
    return b"".join(envelope + one + b"\n" for one in mails).replace(b"\n", b"\r\n")


def emlx(content, flags=1):
    properties = (
        f'<?xml version="1.0"?>\n<plist><dict><key>flags</key>\n\t<integer>{flags}</integer></dict></plist>'
    )
    return f"{len(content):<10}\n".encode() + content + properties.encode()


def mailman(*bodies, sender="ana at example.com (Ana)"):
    envelope = b"From ana at example.com  Wed Mar  4 09:12:00 2026\n"
    return b"".join(envelope + mail(body, From=sender) + b"\n" for body in bodies)


@pytest.mark.parametrize(
    "files",
    [
        {"ImapMail/host/INBOX": thunderbird(TWO[0]), "ImapMail/host/INBOX.sbd/Work": thunderbird(TWO[1])},
        {"Inbox": thunderbird(*TWO, envelope=b"From \n"), "Inbox.msf": b"// <!-- <mdb:mork", "Empty": b""},
        {"INBOX.mbox/A1/Data/Messages/1.emlx": emlx(TWO[0]), "x/2.partial.emlx": emlx(TWO[1])},
        {"Messages/1.emlx": emlx(TWO[0]), "Messages/2.emlx": emlx(TWO[1]), "Attachments/1/2/a.eml": mail()},
        {"Work.mbox/mbox": mbox(*TWO), "Work.mbox/table_of_contents": b"\0\r\xbb\xa0"},
        {"all.mbox.gz": gzip.compress(mbox(*TWO))},
        {
            "2026-March.txt": mailman("I'll call the bank.", "I'll book the room."),
            "notes.txt": b"From me: I'll pay.",
        },
        {
            "2026-March.txt.gz": gzip.compress(
                gzip.compress(mailman("I'll call the bank.", "I'll book the room."))
            )
        },
        {"inbox/1.": TWO[0], "inbox/2": TWO[1]},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_folder_is_read_in_each_layout(printed, files):
    assert printed(files) == [*PROMISES, TOTAL]


def test_a_sentence_that_starts_with_from_does_not_start_a_mail(printed):
    archive = mailman("From now until 2027 we meet at 10:30.\n\nI'll call the bank.", "I'll book the room.")
    assert printed({"March.txt": archive}) == [*PROMISES, TOTAL]


def test_what_mailman_scrubbed_is_not_the_senders(printed):
    scrubbed = "I'll book the room.\n-------------- next part --------------\nI'll pay."
    assert printed({"March.txt": mailman("I'll call the bank.", scrubbed)}) == [*PROMISES, TOTAL]


@pytest.mark.parametrize(
    "parameter",
    ["boundary=----=_Part_1.2", "Boundary = ----=_Part_1.2 ; charset=utf-8", '\n boundary="----=_Part_1.2"'],
)
def test_a_boundary_with_or_without_its_quotes(printed, parameter):
    body = "------=_Part_1.2\nContent-Type: text/plain\n\nI'll call the bank.\n------=_Part_1.2--"
    assert printed({"a.eml": mail(body, Content_Type=f"multipart/mixed; {parameter}")})[0] == PROMISES[0]


@pytest.mark.parametrize(
    ("headers", "reason"),
    [
        ({"X_Gmail_Labels": "Archived,Drafts"}, "in drafts"),
        ({"X_Gmail_Labels": "Spam,Unread"}, "in spam"),
        ({"X_Gmail_Labels": "Opened,\n Trash"}, "in trash"),
        ({"X_Gmail_Labels": "=?UTF-8?Q?Archiviert,Entw=C3=BCrfe?="}, "in drafts"),
        ({"X_Gmail_Labels": r'"\\Draft"'}, "in drafts"),
        ({"X_Mozilla_Status": "0009"}, "in trash"),
        ({"X_Mozilla_Status2": "00200000"}, "in trash"),
        ({"X_Status": "AD"}, "in trash"),
        ({"X_Unsent": "1", "From": ""}, "in drafts"),
    ],
)
def test_mail_that_is_marked_as_set_aside_is_left_out(printed, headers, reason):
    kept = mail(
        "I'll book the room.", X_Gmail_Labels="Sent,Spam reports,Work/Drafts", X_Mozilla_Status="0001"
    )
    files = {"all.mbox": mbox(TWO[0], mail(**headers), kept)}
    assert printed(files) == [*PROMISES, f"left out: 1 {reason}", TOTAL]


def test_a_drafts_mark_counts_only_on_mail_that_was_never_delivered(printed):
    mark = {"X_Mozilla_Draft_Info": "internal/draft; vcard=0"}
    delivered = mail("I'll book the room.", Received="from a.example by b.example", **mark)
    assert printed({"Inbox": mbox(TWO[0], mail(**mark), delivered)}) == [
        *PROMISES,
        "left out: 1 in drafts",
        TOTAL,
    ]


def test_apple_mails_flags(printed):
    flagged = {f"{bit}.emlx": emlx(mail(), 1 | 1 << bit) for bit in (1, 24, 6)}
    assert printed(flagged)[0] == "left out: 1 in trash, 1 in spam, 1 in drafts"


def test_a_folder_of_drafts_spam_or_trash_is_read_only_if_named(printed):
    files = {
        "Inbox": mbox(*TWO),
        "Trash": mbox(mail()),
        "Junk.mbox/1.emlx": emlx(mail()),
        ".Sent/cur/1": mail(),
    }
    assert printed(files) == [
        *PROMISES,
        "folders left out (name one to read it): .Sent, Junk.mbox, Trash",
        TOTAL,
    ]
    assert printed({}, "Trash")[0] == "Ana: Send the report by Friday (due 2026-03-06)"


def test_a_folder_that_gives_no_mail_says_so(printed):
    assert printed({"photos/a.png": b"\x89PNG"}, "photos")[0] == "note: no mail was found in photos"


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (gzip.compress(mbox(*TWO))[:-20], "it is a damaged or incomplete gzip file"),
        (b"PK\x03\x04\0\0", "it is an archive; unpack it first"),
        (b"!BDN\0\0", "it is in Outlook's own format; export it as .eml or mbox"),
    ],
    ids=["gzip", "zip", "pst"],
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(printed, content, complaint):
    assert printed({"export": content}, "export", code=1)[0] == f"skipped export: {complaint}"
