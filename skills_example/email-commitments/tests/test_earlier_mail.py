import pytest
from own_words import own_words, text_of_html

HEADINGS = {
    "Dutch": "Van: Bo <bo@example.com>\nVerzonden: dinsdag 3 maart 2026 10:00\nAan: Ann\nOnderwerp: Plan",
    "Italian": "Da: Bo Berg\nInviato: martedì 3 marzo 2026 10:00\nA: Ann Lee\nOggetto: Plan",
    "Swedish": "Från: Bo <bo@example.com>\nSkickat: den 3 mars 2026 10:00\nTill: Ann\nÄmne: Plan",
    "Portuguese": "De: Bo Berg\nEnviada em: terça-feira, 3 de março de 2026 10:00\nPara: Ann\nAssunto: Plan",
    "Chinese": "发件人：Bo <bo@example.com>\n发送时间：2026年3月3日 10:00\n收件人：Ann\n主题：Plan",
    "German": "Von: Bo <bo@example.com>\nDatum: Dienstag, 3. März 2026 um 10:00\nAn: Ann\nBetreff: Plan",
    "bold": "*Von:* Bo Berg\n*Datum:* 03.03.2026 10:00\n*An:* Ann",
    "Greek": "Από: Bo <bo@example.com>\nΣτάλθηκε: Τρίτη, 3 Μαρτίου 2026 10:00\nΠρος: Ann\nΘέμα: Plan",
    "Welsh": "Oddi wrth: Bo\nAnfonwyd: 3 Mawrth 2026 10:00\nAt: Ann <ann@example.com>\nPwnc: Plan",
    "ruled": "-----Oorspronkelijk bericht-----\nVan: Bo\nVerzonden: 3 maart 2026 10:00\nAan: Ann",
    "wrapped From": "From: Team <team@example.com> On Behalf Of\nBo Berg\nSent: Tuesday\nTo: Ann",
    "subject first": "Subject: Plan\nDate: Tue, 3 Mar 2026 10:00\nFrom: Bo",
    "Zoho": "---- On Tue, 03 Mar 2026 10:00:00 +0100 Bo <bo@example.com> wrote ----",
    "Notes": "Bo Berg\n03/03/2026 10:00 AM\nTo: Ann Lee/Sales/Acme\ncc:\nSubject: Plan",
    "Notes, from outside": "bo@example.com on 03/03/2026 10:00:07 AM\nTo: Ann\ncc:\nSubject: Plan",
    "Notes, in columns": "Bo Berg          To: ann@example.com\n<bo@exam          cc:\nple.com>",
    "Notes, forwarded": "----- Forwarded by Ann Lee/Sales/Acme on 03/04/2026\n09:00 AM -----",
    "GroupWise": ">>> Bo <bo@example.com> 03/03/26 10:00AM >>>",
    "Yahoo": "--- Bo Berg <bo@example.com>\nwrote:",
    "Yahoo, forwarded": "----- Forwarded Message ----- From: Bo <bo@example.com>To: AnnSubject: Plan",
    "Yahoo, in French": "----- Message transmis ----- De : Bo <bo@example.com>À : AnnObjet : Plan",
    "Danish": "Fra: Bo Berg\nSendt: 3. marts 2026 10.00\nTil: Ann\nEmne: Plan",
    "Finnish": "Lähettäjä: Bo\nLähetetty: tiistai 3. maaliskuuta 2026 klo 10.00\nAihe: Plan",
    "Turkish": "Bo <bo@example.com>, 03/03/2026 10:00 tarihinde şunu yazdı:",
    "a name alone": "Bo Berg wrote:",
    "no verb": "2026-03-03 10:00 GMT+01:00 Bo <bo@example.com>:",
    "Korean": "2026년 3월 3일 (화) 10:00, Bo <bo@example.com>님이 작성:",
    "three lines": "On Tue, 3 Mar 2026 at 10:00, Bo Berg <\nbo@example.com>\nwrote:",
}


@pytest.mark.parametrize("heading", HEADINGS.values(), ids=HEADINGS)
def test_an_earlier_mail_is_known_by_its_heading(heading):
    assert own_words(f"Thanks!\n\n{heading}\n\nI'll send the plan.") == "Thanks!"


@pytest.mark.parametrize(
    "block",
    [
        "What: Review\nWhen: 6 March 2026 10:00\nWhere: Room 4\nRSVP: ann@example.com",
        "Host: ann@example.com\nWhen: 6 March 2026 10:00\nWhere: Room 4",
        "Reported-by: Bo <bo@example.com>\nSeen: 2026-03-03 10:00\nVersion: 2",
        "Review\n03/06/2026 10:00 AM\nRoom 4",
        "This is what I wrote:",
        "From: version 1.20\nUntil: 2026, for 10.50 a seat",
        "----- Next steps ----- first: we meet",
        "On 6 March 2026 at 10:00 we meet about these:",
    ],
)
def test_what_only_looks_like_a_heading_is_kept(block):
    text = f"Hello,\n\n{block}\n\nI'll send the plan."
    assert own_words(text) == text


def test_answers_between_indented_quotes_are_kept():
    quote = "    Hi Ann,\n\n    I'll cook, and I will bring the plates that we had last time, and\nI'll sing."
    text = f"On 3/3/26, 10:00 AM, Bo <bo@example.com> wrote:\n\n{quote}\n\nI'll clean.\n\n    I'll pay."
    assert own_words(text) == "I'll clean."


def test_answers_below_a_signature_are_kept():
    text = "See below.\n\nThanks,\nAnn\n\nOn 3 March, Bo wrote:\n> Who cleans?\n\nI'll clean."
    assert own_words(text) == "See below.\n\nI'll clean."


def test_preformatted_html_keeps_its_quoted_lines():
    html = (
        "<pre>Yes.\n&gt; I'll cook.\nGood.</pre><blockquote><pre>Hi\nI'll pay.</pre></blockquote>I'll\nclean."
    )
    assert own_words(text_of_html(html)) == "Yes.\n\nGood.\n\nI'll clean."
