import re
from datetime import datetime
from pathlib import Path

import pytest
from due_dates import due_date
from own_words import own_words, text_of_html
from promises import find_promises

WEDNESDAY = datetime.fromisoformat("2026-03-04T23:30:00-08:00")
MANUAL = (Path(__file__).parents[1] / "SKILL.md").read_text()


def promised(text):
    return [promise.description for promise in find_promises(own_words(text), WEDNESDAY)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'll send the report by Friday.", ["Send the report by Friday"]),
        ("Thanks! We’ll also ship it.", ["Ship it"]),
        ("i promise to call", ["Call"]),
        ("I am going to ask Dr. Okafor by Mar. 9. Is that fine?", ["Ask Dr. Okafor by Mar. 9"]),
        ("I'll be sending the slides.", ["Be sending the slides"]),
        ("I'll draft it and I'll post it.", ["Draft it", "Post it"]),
        ("I won't make it, but I'll send notes.", ["Send notes"]),
        ("I'll check if the room is free.", ["Check if the room is free"]),
        ('I\'ll send "Plan B" today.', ['Send "Plan B" today']),
        ("Hi Ana,\nI'll send\nthe report by\nFriday\n\nBye", ["Send the report by Friday"]),
        ("- I'll cook\n- you clean\n- I will pay", ["Cook", "Pay"]),
        ("I'll call. I'll call.", ["Call"]),
        ("I'll call at 3 p.m. I'll write too.", ["Call at 3 p.m", "Write too"]),
        ("Thanks,\nI'll call.", ["Call"]),
        ("Hi Bo,\n\nThanks,\nthat helps.\n\nI'll call.", ["Call"]),
        ("As I said, I'll call. Hope you're well - I'll write.", ["Call", "Write"]),
        ("I will, of course, call. I'll be happy to pay.", ["Call", "Pay"]),
        ("I'll call if that's OK.", ["Call if that's OK"]),
        ("I'll ask Acme Inc. They know.", ["Ask Acme Inc"]),
        ("I'll send the 27\" one and I'll keep the 24\" one.", ['Send the 27" one', 'Keep the 24" one']),
        ("I'll call.\n\nCheers,\nAna\nWe will beat any price.\n\nP.S. I'll pay.", ["Call", "Pay"]),
        ("On 3 March, Ana wrote:\n> I'll cook.\n\nI'll clean.\n> I'll pay.", ["Clean"]),
        ("I'll call.\nOn Tue, 3 Mar 2026, Ana <ana@example.com>\nwrote:\n\nI'll cook.", ["Call"]),
        ("On Friday I'll call\nana@example.com wrote:\nI'll cook.", ["Call"]),
    ],
)
def test_promises(text, expected):
    assert promised(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        *re.findall(r"(?m)^\| (?:negations|questions|hedges|offers|states|narration).*? \| (.*) \|$", MANUAL),
        "I will never do that. I'll definitely not go. I won't send it.",
        "I don't think I'll make it. I can't promise I'll come. I'll come if I can.",
        "I will unfortunately not be able to come. I will sadly miss it. I will be taking Friday off.",
        "I will most likely come. I'll maybe call. She said, I'll call.",
        "I'll send it tomorrow?",
        'Her note read "Fine. I\'ll send it by Friday." Nothing came.',
        "Her note read 'I will send it' and no more.",
        "She will send it. Hawaii'll be warm.",
        "> I'll send it.",
        "Fine.\n-- \nWe will never be beaten, and we will deliver.",
        "Fine.\n-----Original Message-----\nI'll send it.",
        "FYI\n---------- Forwarded message ---------\nI'll send it.",
        "Fine.\n________\nFrom: Ana\nSent: Tuesday\nTo: Bo\n\nI'll send it.",
        "Gut.\nAm 03.03.2026 um 10:00 schrieb Ana:\nI'll send it.",
    ],
)
def test_what_is_no_promise(text):
    assert promised(text) == []


@pytest.mark.parametrize(
    "quote",
    [
        "<blockquote><div>I'll cook.<blockquote>I'll pay.</blockquote>I'll sing.</div></blockquote>",
        "<div>On Tue, 3 Mar 2026, Ana &lt;ana@example.com&gt; wrote:<br></div><div>I'll cook.</div>",
        "<hr><div><b>From:</b> Ana<br><b>Sent:</b> Tuesday<br></div><p>I'll cook.</p>",
        "<script>I'll cook.</script><!-- I'll pay. -->",
    ],
)
def test_html_quotes_are_skipped(quote):
    html = f"<head><style>p {{}}</style></head><p>I&#39;ll <i>cl</i>ean\r\n up</p>{quote}"
    assert promised(text_of_html(html)) == ["Clean up"]


@pytest.mark.parametrize("ending", ["", "<a " * 100_000, "<!--" * 100_000], ids=["text", "tag", "comment"])
def test_html_that_never_ends(ending):
    assert promised(text_of_html(f"<p>I'll call R&D{ending}")) == ["Call R&D"]


def test_the_manuals_due_dates():
    rows = re.findall(r"(?m)^\| (.*) \| (20\d\d-\d\d-\d\d) \|$", MANUAL)
    stated = {words: due for phrases, due in rows for words in phrases.split(", ")}
    assert len(stated) > 15
    assert {words: due_date(f"send it {words}", WEDNESDAY) for words in stated} == stated


@pytest.mark.parametrize(
    ("sentence", "due"),
    [
        ("I'll send it by 3pm tomorrow.", "2026-03-05T15:00:00-08:00"),
        ("I'll send it on Friday at 09:30 UTC.", "2026-03-06T09:30:00+00:00"),
        ("I'll send it on Friday at 9am CST.", "2026-03-06"),
        ("I'll send it by 11:45pm.", "2026-03-04T23:45:00-08:00"),
        ("I'll send it by noon.", None),
        ("I'll call at noon on Friday.", "2026-03-06T12:00:00-08:00"),
        ("I'll call tomorrow at 4.30pm.", "2026-03-05T16:30:00-08:00"),
        ("I'll call at 3:30 tomorrow.", "2026-03-05"),
        ("I'll call tomorrow at 4pm Eastern.", "2026-03-05"),
        ("I'll call tomorrow at 4pm London time.", "2026-03-05"),
        ("I'll call tomorrow at 4pm (CET).", "2026-03-05"),
        ("I'll call tomorrow at 16:00 UTC+2.", "2026-03-05"),
        ("I'll send the agenda today for the call at 3pm on Friday.", "2026-03-04"),
        ("I'll book a table for Friday at 11:45pm.", None),
        ("I'll send it by Friday 3/13.", "2026-03-13"),
        ("I'll send it by Friday 4/10.", None),
        ("I'll send it by Fri. 13 March.", "2026-03-13"),
        ("I'll send it two days before Friday.", None),
        ("I'll send it not this Friday but next Friday.", "2026-03-13"),
        ("I'll send it Thursday or Friday.", "2026-03-06"),
        ("I'll send news every Friday.", None),
        ("I'll review it today, and Bob will merge it by Friday.", "2026-03-04"),
        ("I'll fix it, the release is on Friday.", None),
        ("I'll send specs, prices, etc. to J. Roe at Acme Inc. by Friday.", "2026-03-06"),
        ("Tomorrow at 3pm I'll send it.", "2026-03-05T15:00:00-08:00"),
        ("I can't today, but tomorrow morning I'll send it.", "2026-03-05"),
        ("Great meeting you on Tuesday, I will send it.", None),
        ("I'll send it by EOD Friday.", "2026-03-06"),
        ("I'll send it by end of day tomorrow.", "2026-03-05"),
        ("I'll send it by Friday, March 13.", "2026-03-13"),
        ("I'll send it Tuesday next week.", "2026-03-10"),
        ("I'll send it the day after tomorrow.", "2026-03-06"),
        ("I'll send Monday's notes from Tuesday by Friday.", "2026-03-06"),
        ("I'll have it ready for Friday.", "2026-03-06"),
        ("I'll send it by March 3.", "2026-03-03"),
        ("By Friday, I'll send it.", "2026-03-06"),
        ("Monday was hard, so I'll send it.", None),
        ("I'll send the notes from Monday.", None),
        ("I'll send the March 20 minutes.", None),
        ("I'll meet you on the 3rd floor.", None),
        ("I'll ship version 1.2.3 with 2 fixes.", None),
        ("I'll send it by 04/05/2026.", None),
        ("I'll send it by February 30.", None),
        ("I'll send it by 99:99.", None),
    ],
)
def test_due_dates(sentence, due):
    assert [promise.due for promise in find_promises(sentence, WEDNESDAY)] == [due]


def test_a_mail_with_no_date_resolves_only_whole_dates():
    assert [due_date(words, None) for words in ("by Friday", "by May 5", "by 5 May 2026")] == [
        None,
        None,
        "2026-05-05",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I will gradually move the tests.", ["Move the tests"]),
        ("I will reply by post.", ["Reply by post"]),
        ("I will usually lock the door.", []),
        ("Point2: will rename the flag.", ["Rename the flag"]),
        ("Let me mull over the budget.", ["Mull over the budget"]),
        ("I'll have a quick look at the logs.", ["Have a quick look at the logs"]),
        ("I'll have the badges made up.", ["Have the badges made up"]),
        ("Unless someone has edits, I'll print the flyer.", ["Print the flyer"]),
        ("I'll bring the cake - which room shall I come to?", ["Bring the cake"]),
        ("I will do everything I can for the team. I'll be attending the fair.", []),
        ("I plan on attending. I will participate in the panel.", []),
        ("Fill in the form and we will post a brochure. Send me your number and I'll call.", []),
        ("If you disagree, say so and I'll revert it.", []),
        ("If you don't object, I'll revert it.", ["Revert it"]),
        ("Let me get to the point. It matters, as I will show.", []),
        ("I will try the other cable. I'll try to be quick.", ["Try the other cable"]),
        ("Going to fix the shed. My next step is to buy paint.", ["Fix the shed", "Buy paint"]),
        ("I don't think so.I will ask Bo.", ["Ask Bo"]),
        ("I'll add that the shed is old. Let me add my thanks. I will await your reply.", []),
        ("I will shout should the roof leak. My estimate is that we will finish in June.", []),
        ("I'll sand it (the old way ;)).", ["Sand it (the old way)"]),
        ("Will sand the door. Will said no. Will that do.", ["Sand the door"]),
        ("The typo will be mended in the next draft.", ["The typo will be mended in the next draft"]),
        (
            "Your suggestions will be applied. Minutes will follow.",
            ["Your suggestions will be applied", "Minutes will follow"],
        ),
        ("Maybe it will be dropped in v3. The hall will be closed in June.", []),
        ("I'll drive over if need be.", ["Drive over if need be"]),
        ("Whenever a parcel comes, I will scan it. I will take that to heart. I'll call it a day.", []),
        ("I am away until May, and will check messages now and then.", []),
    ],
)
def test_adverbs_labels_and_afterthoughts(text, expected):
    assert promised(text) == expected


@pytest.mark.parametrize(
    ("text", "due"),
    [
        ("I'll call the printer on Monday so that the flyers come by March 20.", "2026-03-09"),
        ("I'll call the printer so that the flyers come by March 20.", "2026-03-20"),
        ("I'll rebook the room, but please tell Bo that we don't meet today.", None),
        ("I'll pay the rent in the week commencing March 16.", None),
        ("I'll pay the rent on Friday 20.3.", None),
        ("I'll pay the rent w/c March 16.", None),
        ("I'll pay the rent next week mon.", "2026-03-09"),
        ("I'll pay the rent tomorrow (Thursday).", "2026-03-05"),
        ("I'll pay the rent tomorrow (Friday).", None),
        ("I'll pay the rent by the EOM.", "2026-03-31"),
        ("I'll pay the rent on Tuesday evening next week.", "2026-03-10"),
        ("I'll pay the rent on Monday two weeks from now.", "2026-03-16"),
    ],
)
def test_a_date_is_the_promises_own_and_whole(text, due):
    assert [promise.due for promise in find_promises(text, WEDNESDAY)] == [due]


def test_in_a_long_mail_a_promise_names_the_reader_a_time_or_an_errand():
    news = "We will build a second plant. We will give you a map. I will call the printer."
    assert promised(news) == ["Build a second plant", "Give you a map", "Call the printer"]
    assert promised("It was a good year. " * 200 + news) == ["Give you a map", "Call the printer"]
