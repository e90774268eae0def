import re
from datetime import datetime
from pathlib import Path

import pytest
from own_words import own_words
from promises import find_promises

WEDNESDAY = datetime.fromisoformat("2026-03-04T09:00:00+01:00")
MANUAL = (Path(__file__).parents[1] / "SKILL.md").read_text()


def promised(text, subject=""):
    return [promise.description for promise in find_promises(own_words(text), WEDNESDAY, subject)]


def test_each_of_the_manuals_examples_is_found():
    table = re.search(r"(?s)\| Found \| Example \|\n\|---\|---\|\n(.*?)\n\n", MANUAL)[1]
    sentences = [one for row in table.split("\n") for one in re.findall(r"\w[^.]*\.", row.split("|")[2])]
    assert len(sentences) > 9
    assert [one for one in sentences if len(promised(one)) != 1] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Will send it Friday", ["Send it Friday"]),
        ("Good catch, will rename the flag.", ["Rename the flag"]),
        ("I have read your draft and will reply by Friday.", ["Reply by Friday"]),
        ("Let me check with the printers.", ["Check with the printers"]),
        ("Unless anyone objects, I'll close the poll.", ["Close the poll"]),
        ("I'll close the poll if there are no objections.", ["Close the poll if there are no objections"]),
        ("I intend to repaint the shed.", ["Repaint the shed"]),
        ("We plan on filing the claim.", ["Filing the claim"]),
        ("I'll have Cy call. I'll have my phone with me.", ["Have Cy call"]),
        ("I'll have to check with Cy.", ["Check with Cy"]),
        ("I'll book the van, can you drive?", ["Book the van"]),
        ("I'll book the van, and if it rains I'll bring a tarp.", ["Book the van"]),
        (
            "Next I will:\n- book the van\n- pack the tent\n\nBo has:\n- a map",
            ["Book the van", "Pack the tent"],
        ),
        ("We'll fix the gate.\n\nTo unsubscribe, e-mail: off@example.com", ["Fix the gate"]),
        ("I'll unsubscribe you.", ["Unsubscribe you"]),
    ],
)
def test_wordings(text, expected):
    assert promised(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Will you send it. Will Baker is here. Will that work?",
        "Bo is away and will reply by Friday.",
        "Ahmed called and will reply.",
        "Bo: will call the bank.",
        "Bo, our lawyer, will call.",
        "I think the shop is open and it will send a van.",
        "Let me know. Let me be clear. Let me see if I understand.",
        "Unless it rains, I'll drive.",
        "We will have a hard time. We'll get there. We will use less memory that way.",
        "Here are the rooms we will book.",
        "We will be happy to help. Together we will prevail.",
        "I'll do better next time. I will attend.",
        "I'm sure I'll find it. I'll return on Monday. I'll talk to you later.",
        "[ ] I will attend the dinner.",
        "We'll send you our best deals. Click here to unsubscribe.",
    ],
)
def test_what_only_sounds_like_a_promise(text):
    assert promised(text) == []


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("I'll do that.", "Do that (re: Budget)"),
        ("Will do!", "Do that (re: Budget)"),
        ("I'll take a look at it tomorrow.", "Take a look at it tomorrow (re: Budget)"),
        ("I'll own it for now (I will be away in May).", "Own it for now (re: Budget)"),
        ("I'll send the forecast.", "Send the forecast"),
        ("It's late (I'll mend the clock) but fine.", "Mend the clock"),
        ("I'll mend the clock (the old one) :-)", "Mend the clock (the old one)"),
    ],
)
def test_titles(text, title):
    assert promised(text, "RE: Fwd: [team] Budget") == [title]


def test_a_long_title_ends_at_a_word():
    [title] = promised("I'll list " + "everything " * 60)
    assert len(title) <= 300
    assert title.endswith(" everything…")
