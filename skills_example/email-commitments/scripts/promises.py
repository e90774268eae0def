"""Finds promises in English text, by the rules that SKILL.md states."""

import re
from collections.abc import Iterator
from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

import wording
from due_dates import due_date
from sentences import Sentence, sentences_in
from titles import title_of

_LONGEST_LETTER = 10_000
_LONGEST_NOTE = 3_000

# In "I'll fix it, as the release is on Friday" the date belongs to the release.
_OTHER_CLAUSE = re.compile(
    r"(?i)(?:,| [–—-]| because| since) (?!which|that)(?:\w+ ){1,4}(?:is|are|was|were|will)\b| and \w+ will\b"
    r"| but (?:I|we|you|please|it|that|there)\b"
)
# In "I'll meet Bo on Monday so that we can ship by Friday" the first date is the promise's.
_PURPOSE = re.compile(r"(?i) (?:so|to [ei]nsure) that\b| in order to\b")
_CONTRAST = re.compile(r"(?i)\bbut\b|\bhowever,|, so\b")
_NEXT_CLAUSE = re.compile(r"(?i)\bbut\b|, so\b|\b(?:and|or),? (?=if\b)")
_NEXT_LEAD = re.compile(r"(?i),? (?:and|but|or|so),? (?:if|when|once|after|as soon as|then)\b")
_UNDOING_LEADS = (
    wording.DOUBT,
    wording.OPINION,
    wording.NOT_A_MAIN_CLAUSE,
    wording.LINE_OF_A_FORM,
    wording.WAITS_FOR_A_YES,
)


class _Audience(Enum):
    """Whom a mail seems to be for. The wider that is, the less a "will" promises."""

    FEW = auto()
    MANY = auto()
    THE_PUBLIC = auto()


class Promise(NamedTuple):
    description: str
    due: str | None


def find_promises(text: str, sent: datetime | None, subject: str = "") -> list[Promise]:
    """The promises in a sender's own words. The subject completes a title such as "Do that"."""
    audience = _audience_of(text)
    found = (
        Promise(title_of(action, subject), _due(lead, action, sent))
        for sentence in sentences_in(text)
        for lead, action in _promises_in(sentence, audience)
    )
    return list(dict.fromkeys(found))


def _audience_of(text: str) -> _Audience:
    if len(text) > _LONGEST_LETTER or wording.MASS_MAIL.search(text):
        return _Audience.THE_PUBLIC
    return _Audience.MANY if len(text) > _LONGEST_NOTE else _Audience.FEW


def _due(lead: str, action: str, sent: datetime | None) -> str | None:
    clause = _OTHER_CLAUSE.split(action)[0]
    deed = _PURPOSE.split(clause)[0]
    due = due_date(deed, sent) or due_date(lead, sent, is_lead=True)
    if due or deed == clause:
        return due
    return due_date(clause, sent)


def _promises_in(sentence: Sentence, audience: _Audience) -> Iterator[tuple[str, str]]:
    """The words before each promise, and its action."""
    spoken = wording.TRAILING_QUESTION.sub("", sentence.spoken.rstrip())
    openers = [opener for opener in wording.OPENER.finditer(spoken) if _is_the_senders(opener)]
    if spoken.rstrip('!")').endswith("?"):
        return
    if not openers:
        if audience is not _Audience.THE_PUBLIC and _is_promised_in_the_passive(spoken):
            yield "", sentence.written[: len(spoken)]
        return
    stops = [*(opener.start() for opener in openers[1:]), len(spoken)]
    for opener, stop in zip(openers, stops, strict=True):
        lead = _CONTRAST.split(spoken[: opener.start()])[-1]
        # The words that lead up to the next promise are no part of this one.
        next_lead = _NEXT_LEAD.search(spoken, opener.end(), stop) if stop < len(spoken) else None
        end = next_lead.start() if next_lead else stop
        action = spoken[opener.end() : end]
        if _is_said_to_anyone(opener, lead, action, audience):
            continue
        if _is_task(opener, action) and not _is_in_doubt(lead, action):
            yield lead, sentence.written[opener.end() : end]


def _is_said_to_anyone(opener: re.Match[str], lead: str, action: str, audience: _Audience) -> bool:
    """Whether it is an advertisement, a standing offer, or a long mail's outlook."""
    is_mine = (opener["who"] or "").lower() == "i"
    if not is_mine and (audience is _Audience.THE_PUBLIC or wording.INSTRUCTION_FIRST.match(lead)):
        return True
    if audience is _Audience.FEW:
        return False
    return not (wording.ERRAND.match(action) or wording.CONCRETE.search(lead + action))


def _is_promised_in_the_passive(spoken: str) -> bool:
    found = wording.PASSIVE.search(spoken)
    return found is not None and not _is_in_doubt(spoken[: found.start()], spoken[found.start() :])


def _is_the_senders(opener: re.Match[str]) -> bool:
    """A "will" with no subject is the sender's where no one else has been named."""
    if not opener["bare"]:
        return True
    before, after = opener.string[: opener.start()], opener.string[opener.end() :]
    is_work = wording.TASK_VERB.match(after)
    if wording.OPENS_A_NOTE.fullmatch(before):
        is_a_name = after[:1].isupper() and not after.isupper()
        return not is_a_name and bool(is_work or not wording.NO_VERB.match(after))
    joint = wording.JOINT.search(before)
    if not joint or not is_work:
        return False
    subjects = wording.SUBJECT.findall(before, 0, joint.start())
    if subjects:
        return subjects[-1].lower() in ("i", "we")
    # Two commas may enclose an aside: "Bo, our lawyer, will call".
    follows_one_clause = before.endswith(", ") and before.count(",") == 1
    return follows_one_clause or bool(wording.NOTE_STYLE.match(before))


def _is_task(opener: re.Match[str], action: str) -> bool:
    # "I plan on attending" is judged as "I will be attending".
    is_gerund = opener[0].lower().endswith(" on ")
    if not action[:1].isalnum() or wording.NO_TASK.match(f"be {action}" if is_gerund else action):
        return False
    if opener["let"]:
        return bool(wording.LET_ME_VERB.match(action))
    # "We" also tells what will happen, or how a design would work, so it needs a verb of work.
    if (opener["who"] or "").lower() == "we":
        is_work = wording.TASK_VERB.match(action) and not wording.NO_TASK_OF_OURS.match(action)
        is_offer = "happy" in opener[0] or "glad" in opener[0]
        names_a_thing = wording.DESCRIBES_A_THING.match(opener.string[: opener.start()])
        return bool(is_work and not is_offer and not names_a_thing)
    return True


def _is_in_doubt(lead: str, action: str) -> bool:
    lead, action = (wording.NO_REAL_CONDITION.sub("", words) for words in (lead, action))
    if any(pattern.search(lead) for pattern in _UNDOING_LEADS):
        return True
    own_clause = _NEXT_CLAUSE.split(action)[0]
    return bool(wording.CONDITION.search(own_clause)) and not wording.REPORTS_BACK.match(action)
