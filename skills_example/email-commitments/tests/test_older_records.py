"""0.1.0/graph.jsonl is what version 0.1.0, with its own copy of this skill, wrote for 0.1.0/mail.mbox."""

import json
from pathlib import Path

import new_mail
import pytest
import read_mail
from mail_helpers import log, mail, people, read, stored

RELEASED = Path(__file__).parent / "0.1.0"
MBOX = str(RELEASED / "mail.mbox")


@pytest.fixture(autouse=True)
def released_log(ws):
    (ws.root / "memory/ontology/graph.jsonl").write_bytes((RELEASED / "graph.jsonl").read_bytes())


def test_nothing_is_duplicated_and_list_mail_is_read_at_last(ws, capsys):
    assert read_mail.main([MBOX]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Ana: Review the patch (due unknown)",
        "Eve: Tag the release (due unknown)",
        "mails: 2 new, 6 already recorded, 0 skipped; new commitments: 2",
    ]
    assert len(ws.connect().query("Message")) == 8
    emails = people(ws)
    assert emails[stored(ws, "Commitment", "owner")[-1]] == "eve@example.org"
    promised_to = [[emails[id] for id in ids] for ids in stored(ws, "Commitment", "promised_to")]
    assert promised_to == [["bo@example.com"]] * 6

    before = log(ws)
    assert read_mail.main([MBOX]) == 0
    assert log(ws) == before


def test_the_model_is_given_only_what_was_never_read(capsys):
    assert new_mail.main([MBOX]) == 0
    texts = [json.loads(line)["text"] for line in capsys.readouterr().out.splitlines()]
    assert texts == ["I'll review the patch.", "I'll tag the release."]


@pytest.mark.parametrize(
    "other",
    [
        mail("I'll dispute the invoice.", Date=""),
        mail("I'll pay the invoice.", Date="", From="bo@example.com"),
        mail("I'll pay the invoice.", Date="", Subject="Rent"),
        mail("I'll pay the invoice."),
    ],
    ids=["words", "sender", "subject", "time"],
)
def test_a_mail_that_differs_in_one_way_is_new(ws, other):
    read(ws, other)
    assert len(ws.connect().query("Commitment")) == 5


@pytest.mark.parametrize(
    ("content", "commitments"),
    [("I'll call the bank.\n\nFrom -", 4), ("Report", 5)],
    ids=["overran", "empty"],
)
def test_an_undated_mail_whose_stored_words_are_not_its_own(ws, content, commitments):
    message = {"subject": "Report", "content": content, "sender": next(iter(people(ws)))}
    ws.seed("Message", message | {"platform": "email", "external_id": "sha256:0"})
    read(ws, mail("I'll call the bank.", Date=""))
    assert len(ws.connect().query("Commitment")) == commitments


def test_list_mail_that_another_recorded_is_left_as_it_is(ws):
    sender = next(iter(people(ws)))
    ws.seed(
        "Message", {"content": "x", "sender": sender, "platform": "email", "external_id": "9@example.com"}
    )
    before = log(ws)
    assert read(ws, mail(Message_ID="<9@example.com>", Precedence="bulk", List_Id="<team.example.com>")) == 0
    assert log(ws) == before
