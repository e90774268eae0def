"""Who wrote a mail: a person or a machine, and which person."""

import pytest
from mail_helpers import mail, mbox, people, read, stored
from mail_parts import parse_mail

TEAM = "<team@example.com>"
UNSUBSCRIBE = "<https://example.com/leave>"


@pytest.mark.parametrize(
    "headers",
    [
        {"Precedence": "bulk", "List_Post": "<mailto:team@example.com>", "List_Unsubscribe": UNSUBSCRIBE},
        {"Precedence": "bulk", "List_Id": "<team.example.com>", "List_Unsubscribe": UNSUBSCRIBE},
        {"Precedence": "bulk", "Mailing_List": "contact team-help@example.com; run by ezmlm"},
        {"Precedence": "bulk", "Sender": "owner-team@example.com"},
        {"Precedence": "list"},
        {"Auto_Submitted": "no (a person)"},
        {"From": "bruno.reply@example.com"},
    ],
)
def test_peoples_mail(headers):
    assert not parse_mail(mail(**headers)).is_automatic


@pytest.mark.parametrize(
    "headers",
    [
        {"From": "no-reply@shop.example", "List_Unsubscribe": UNSUBSCRIBE},
        {"From": "Shop <orders_DoNotReply@shop.example>"},
        {"From": "MAILER-DAEMON@example.com"},
        {"List_Unsubscribe": UNSUBSCRIBE},
        {"Precedence": "bulk"},
        {"Precedence": "bulk", "List_Id": "<news.shop.example>", "List_Post": "NO"},
        {"List_Id": "<1.shop.example>", "List_Unsubscribe": UNSUBSCRIBE, "Feedback_ID": "1:shop"},
        {"Auto_Submitted": "auto-generated", "List_Post": "<mailto:team@example.com>"},
        {"From": f"'Shop' via Team {TEAM}", "X_Original_From": "noreply@shop.example"},
        {"Subject": "Automatic reply: Report"},
    ],
)
def test_machines_mail(headers):
    assert parse_mail(mail(**headers)).is_automatic


def test_machines_mail_is_counted_as_left_out(ws, capsys):
    read(ws, mail("We'll email you when it ships. I'll call.", From="no-reply@shop.example"))
    assert capsys.readouterr().out.splitlines() == [
        "left out: 1 from machines",
        "mails: 1 new, 0 already recorded, 0 skipped; new commitments: 0",
    ]


@pytest.mark.parametrize(
    "headers",
    [
        {"From": f"\"'Cy' via Team\" {TEAM}", "X_Original_From": "Cy <cy@example.org>", "Reply_To": TEAM},
        {"From": f"'Cy' via Team {TEAM}", "X_Original_Sender": "cy@example.org"},
        {"From": f"Cy via Team {TEAM}", "Reply_To": f"Team {TEAM}, Cy <cy@example.org>"},
        {"From": f"Cy via Team {TEAM}", "Reply_To": TEAM, "Cc": "Bo <bo@example.org>, Cy <cy@example.org>"},
        {"From": f'"Cy (via team Mailing List)" {TEAM}', "Reply_To": "cy@example.org"},
        {"From": f"Cy {TEAM}", "List_Post": "<mailto:team@example.com>", "X_MailFrom": "cy@example.org"},
        {"From": '"Cy via lists.example.com" <cy=example.org@lists.example.com>'},
        {"From": "Cy <cy=40example.org@dmarc.example.com>"},
        {"From": "Cy <cy@example.org.INVALID>"},
        {"From": "cy at example.org (Cy)"},
        {"From": "cy en example.org (Cy)"},
        {"From": "Cy <cy(a)example.org>"},
        {"From": "Cy <cy@example.org>", "Reply_To": "bo@example.org", "X_Original_From": "bo@example.org"},
    ],
)
def test_the_author_behind_a_list_or_an_archive(headers):
    assert parse_mail(mail(**headers)).sender == ("Cy", "cy@example.org", False)


def test_people_whose_address_a_list_hides_are_kept_apart(ws):
    mails = [
        mail(f"I'll do job {number}.", From=f"'{name}' via Team {TEAM}", To=f"'Ann' via Team {TEAM}")
        for number, name in enumerate(["Ann", "Cy", "Ann"])
    ]
    read(ws, mbox(*mails))

    names = people(ws, "name")
    assert [names[owner] for owner in stored(ws, "Commitment", "owner")] == ["Ann", "Cy", "Ann"]
    assert list(zip(names.values(), people(ws).values(), strict=True)) == [
        ("Ann", None),
        ("Team", "team@example.com"),
        ("Cy", None),
    ]
