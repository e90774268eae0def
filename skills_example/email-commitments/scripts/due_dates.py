"""Resolves "by Friday" against the day on which it was written. Gives nothing rather than a guess."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from date_forms import COUNT, DEADLINE, FORMS, MONTH, TOMORROW, WEEKDAY, Resolver, count_of, day_meant
from dateutil import parser

_TIME = r"(?P<time>\d{1,2}(?:[:.]\d\d)? ?[ap]\.?m\b\.?|\d{1,2}:\d\d\b(?!:)|noon\b)"
_ZONE = (
    r"(?P<zone>(?:utc|gmt)(?: ?[+-]\d\S*)?\b|(?-i:[A-Z]{1,3}T)\b|(?:[ecmp][sd]?t|ces?t|[bij]st)\b"
    r"|(?:eastern|central|mountain|pacific)\b|(?!my )(?:\w+ ){1,2}(?<!\bin )(?<!\bon )time\b|[+-]\d\d:?\d\d)"
)
_CLOCK = re.compile(
    rf"(?i)(?:\b(?:by|at|before|until|than)|(?<=day),?|(?<=tomorrow)) {_TIME}(?: \(?{_ZONE}\)?)?"
)
# What may stand between a day and its time: "Friday morning at 9am", "at 9am on Friday".
_JOINT = re.compile(r"(?i)[ ,]*(?:(?:on|morning|afternoon|evening|night|no later)[ ,]*)*")
_LATE_IN_THE_DAY = re.compile(r"(?i)afternoon|evening|night")
_UNIT = r"(?:(?:day|night|week|weekend|fortnight|month|quarter|year)s?)"
_NAMED_DAY = rf"(?-x:{WEEKDAY}|{MONTH}|today|{TOMORROW}|yesterday|christmas|xmas|easter|thanksgiving)"
_ORDINAL = (
    r"(?:\d\d?(?:st|nd|rd|th)|first|second|third"
    r"|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|[a-z]{3,5}(?:teen|tie))th)"
)
# Words that only say when in the day. They are blanked, so that what stands around them is read as one.
_WITHIN_THE_DAY = re.compile(
    rf"""(?ix)\b(?:
        (?:at\ )?(?:\d\d?:\d\d:\d\d|(?-x:{_TIME}))
      | (?:eod|cob|close\ of\ business|(?:the\ )?end\ of\ (?:the\ )?(?:business\ )?day)
        (?=,?\ (?:on\ )?(?:this|next|{_NAMED_DAY}|the\ \d|\d))
      | (?<!this\ )(?:(?:in\ )?the\ )?(?:morning|afternoon|evening)\b(?:\ of\b)?
    )"""
)

# "the notes from Monday" says what is sent, and "every Monday" names no one day.
_NOT_DUE_BEFORE = re.compile(
    r"(?i)\b(?:from|about|last|since|after|the|our|your|my|its|their|every|each|not"
    r"|(?<!ready )for|(?<!day )of) +(?:on )?$"
)
# A form with more of a date beside it is only a part of what was said: "two days before Friday".
_MORE_BEFORE = re.compile(
    rf"""(?ix)\b(?:
        (?:{_UNIT}|hours?|{_NAMED_DAY})\ +(?:before|ahead\ of|prior\ to|following|on|of)
      | week\ (?:commencing|beginning|starting)(?:\ on)? | w/[bc]
      | (?:{_NAMED_DAY}|(?:next|last|this)\ {_UNIT}|{_ORDINAL})\b\W*
        (?:(?:to|through|thru|till?|and|of|on|in)\ )?
      | (?:{COUNT}|an?)\ {_UNIT},?(?:\ and)?
      | \d\d?\ ?(?:-|–|to|through|and|or|&) | (?:19|20)\d\d,?
      | (?:previous|past|following|other|that|next|early|mid|between|(?:beginning|start|middle|end)\ of)-?
    )\ *$"""
)
_MORE_AFTER = re.compile(
    rf"""(?ix)
      [\ ,(]*(?:(?:[-–+]|to|through|thru|till?|until|and|or|of|on|in|after|before|from|the)\ *){{0,3}}
      (?:
          {_NAMED_DAY}\b(?!'s) | (?:next|last|this|following)\ {_UNIT}\b | \d\d?(?:st|nd|rd|th)\b
        | \d\d?[/.]\d | (?<=day\ )\d\d?-\d\d?(?![\d:]|\ ?[ap]m)
        | \d{{4}}\b | (?:{COUNT}|an?)\ {_UNIT}\b | (?<=the\ )(?:{_ORDINAL}|twenty|thirty)\b(?!\ thing)
      )
    | \ +(?:week|fortnight|ago|after\ next|before\ last|or\ (?:so|{COUNT})|and\ a\ half)\b
    | (?:,?\ '?|\ ?(?:-|–|to|through|and|or|&)\ ?)\d\d?\b(?!\ o'clock|[:.-]\d)
    """
)
_COUNTS_FROM_ELSEWHERE = re.compile(r"(?i) (?:of|after|from|before|following)\b")
_SOON = re.compile(
    rf"(?i)\b(?:with)?in (?:the next )?(?P<count>{COUNT}|an) (?P<unit>hour|min(?:ute)?)s?\b"
    r"(?!,? (?:of|after|from|before|or|and|\d))"
)
_EITHER = re.compile(r"(?i) +or +(?:on |by )?")
_ANY_DATE_WORD = re.compile(rf"(?i)\b(?:{_UNIT}|{_NAMED_DAY}|{_ORDINAL}|\d+[/-]\d+|daily|every|until)\b")
# Before a promise, "On Monday," says when. "I was out on Monday," does not.
_LEAD_START = re.compile(r"(?i)(?:^ ?|\W |\b(?:and|but|so|then) )(?:(?:by|on|before|later|first thing) )?$")


class _Mention(NamedTuple):
    found: re.Match[str]
    resolve: Resolver

    @property
    def before(self) -> str:
        return self.found.string[max(0, self.found.start() - 40) : self.found.start()]

    @property
    def after(self) -> str:
        return self.found.string[self.found.end() : self.found.end() + 40]


def due_date(words: str, sent: datetime | None, *, is_lead: bool = False) -> str | None:
    """An ISO date, or a time with its zone. Words that lead up to a promise count if they end in one."""
    mentions = _mentions(_WITHIN_THE_DAY.sub(lambda found: " " * len(found[0]), words))
    candidates = [
        mention
        for mention in mentions
        if not _NOT_DUE_BEFORE.search(mention.before) and (not is_lead or _is_whole_clause(mention, words))
    ]
    try:
        if not candidates:
            return None if mentions or is_lead else _later_that_day(words, sent)
        chosen = min(candidates, key=lambda mention: not DEADLINE.search(mention.before))
        choices = _choices(chosen, mentions)
        if _is_only_a_part(choices[0], choices[-1]):
            return None
        days = [day_meant(*choice, sent) for choice in choices]
        if None in days:
            return None
        day = max(filter(None, days))
        clock = _clock_beside(choices[days.index(day)].found, words)
        return (_at_time(day, clock, sent) or day).isoformat()
    except (ValueError, OverflowError):
        return None


def _mentions(words: str) -> list[_Mention]:
    """The days that the words name, in order. Of forms that overlap, the first and longest counts."""
    matches = [_Mention(found, resolve) for pattern, resolve in FORMS for found in pattern.finditer(words)]
    mentions: list[_Mention] = []
    for mention in sorted(matches, key=lambda one: (one.found.start(), -one.found.end())):
        if not mentions or mention.found.start() >= mentions[-1].found.end():
            mentions.append(mention)
    return mentions


def _choices(first: _Mention, mentions: list[_Mention]) -> list[_Mention]:
    """Both days of "Thursday or Friday", of which the later counts."""
    choices = [first]
    for mention in mentions[mentions.index(first) + 1 :]:
        if not _EITHER.fullmatch(mention.found.string, choices[-1].found.end(), mention.found.start()):
            break
        choices.append(mention)
    return choices


def _is_only_a_part(first: _Mention, last: _Mention) -> bool:
    is_span = "count" in last.found.groupdict()
    if is_span and _COUNTS_FROM_ELSEWHERE.match(last.after):
        return True
    return bool(_MORE_BEFORE.search(first.before) or _MORE_AFTER.match(last.after))


def _is_whole_clause(mention: _Mention, words: str) -> bool:
    rest = _CLOCK.sub("", words[mention.found.end() :])
    return bool(_LEAD_START.search(mention.before) and _JOINT.fullmatch(rest))


def _clock_beside(day: re.Match[str], words: str) -> re.Match[str] | None:
    """A time elsewhere in the sentence is that of something else."""
    for clock in _CLOCK.finditer(words):
        if _JOINT.fullmatch(words[min(day.end(), clock.end()) : max(day.start(), clock.start())]):
            return clock
    return None


def _later_that_day(words: str, sent: datetime | None) -> str | None:
    """For a time with no day. One that is past, or beside an unclear date, is another day's."""
    if not sent or _ANY_DATE_WORD.search(words):
        return None
    soon = _SOON.search(words)
    if soon:
        minutes = count_of(soon["count"]) * (60 if soon["unit"].lower() == "hour" else 1)
        return (sent + timedelta(minutes=minutes)).replace(second=0).isoformat()
    moment = _at_time(sent.date(), _CLOCK.search(words), sent)
    return moment.isoformat() if moment and moment > sent else None


def _at_time(day: date, clock: re.Match[str] | None, sent: datetime | None) -> datetime | None:
    if not clock or not sent:
        return None
    # CST and IST each name several zones, and "3:30" is seldom meant as at night.
    if (clock["zone"] or "UTC").upper() not in ("UTC", "GMT") or re.fullmatch(r"[1-7]:\d\d", clock["time"]):
        return None
    written = re.sub(r"(?<=\d)\.(?=\d)", ":", clock["time"].lower()).replace(".", "")
    hour = time(12) if written == "noon" else parser.parse(written).time()
    if hour < time(12) and _LATE_IN_THE_DAY.search(clock.string):
        return None
    return datetime.combine(day, hour, UTC if clock["zone"] else sent.tzinfo)
