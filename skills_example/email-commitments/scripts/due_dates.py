"""Resolves "by Friday" against the day on which it was written. Gives nothing rather than a guess."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta

from dateutil import parser
from dateutil.relativedelta import FR, MO, SU, relativedelta

_DAY_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?-i:Mon|Tues?|Wed|Thu(?:rs?)?|Fri))"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_END_OF = r"(?:the )?end of (?:the |this )?"
_TIME = r"(?P<time>\d{1,2}(?:[:.]\d\d)? ?[ap]\.?m\b\.?|\d{1,2}:\d\d\b|noon\b)"
_ZONE = (
    r"(?P<zone>(?:utc|gmt)(?: ?[+-]\d\S*)?\b|(?-i:[A-Z]{1,3}T)\b|(?:[ecmp][sd]?t|ces?t|[bij]st)\b"
    r"|(?:eastern|central|mountain|pacific)\b|(?!my )(?:\w+ ){1,2}(?<!\bin )(?<!\bon )time\b|[+-]\d\d:?\d\d)"
)
_CLOCK = re.compile(
    rf"(?i)(?:\b(?:by|at|before|until|than)|(?<=day),?|(?<=tomorrow)) {_TIME}(?: \(?{_ZONE}\)?)?"
)
# What may stand between a day and its time: "Friday morning at 9am", "at 9am on Friday".
_JOINT = re.compile(r"(?i)[ ,]*(?:(?:on|morning|afternoon|evening|night|no later)[ ,]*)*")
_DEADLINE = re.compile(r"(?i)\b(?:by|before|until|than|within) (?:[\d:]+ ?[ap]m |noon |eod |cob )?(?:on )?$")
# "the notes from Monday" says what is sent, and "two days before Monday" means another day.
_NOT_DUE_BEFORE = re.compile(
    r"(?i)\b(?:from|about|last|since|after|the|our|your|every|each|not|(?<!ready )for|(?<!day )of"
    r"|(?:day|week|night)s? (?:before|ahead of)) (?:on )?$"
)
# Of "Thursday or Friday" the later counts, and "Friday 4/5" is no clearer than 4/5.
_NOT_DUE_AFTER = re.compile(rf"(?i) or (?:on |by |next )?(?:tomorrow|{_WEEKDAY})|,? \(?\d\d?/\d")
# Before a promise, "On Monday," says when. "I was out on Monday," does not.
_LEAD_START = re.compile(r"(?i)(?:^ ?|\W |\b(?:and|but|so|then) )(?:(?:by|on|before|later|first thing) )?$")


def due_date(words: str, sent: datetime | None, *, is_lead: bool = False) -> str | None:
    """An ISO date, or a time with its zone. Words that lead up to a promise count if they end in one."""
    mentions = [(found, resolve) for pattern, resolve in _FORMS for found in pattern.finditer(words)]
    candidates = [
        (found, resolve)
        for found, resolve in mentions
        if _says_when(found) and (not is_lead or _is_whole_clause(found))
    ]
    try:
        if not candidates:
            return None if mentions or is_lead else _later_that_day(words, sent)
        found, resolve = min(
            candidates, key=lambda one: (not _DEADLINE.search(_before(one[0])), one[0].start())
        )
        day = resolve(found, sent.date() if sent else None)
        return (_at_time(day, _clock_beside(found), sent) or day).isoformat() if day else None
    except (ValueError, OverflowError):
        return None


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 40) : found.start()]


def _says_when(found: re.Match[str]) -> bool:
    return not _NOT_DUE_BEFORE.search(_before(found)) and not _NOT_DUE_AFTER.match(found.string, found.end())


def _is_whole_clause(found: re.Match[str]) -> bool:
    rest = _CLOCK.sub("", found.string[found.end() :])
    return bool(_LEAD_START.search(_before(found)) and _JOINT.fullmatch(rest))


def _clock_beside(day: re.Match[str]) -> re.Match[str] | None:
    """A time elsewhere in the sentence is that of something else."""
    for clock in _CLOCK.finditer(day.string):
        if _JOINT.fullmatch(day.string[min(day.end(), clock.end()) : max(day.start(), clock.start())]):
            return clock
    return None


def _later_that_day(words: str, sent: datetime | None) -> str | None:
    """For a time with no day. One that is past means some other day."""
    clock = _CLOCK.search(words)
    if not sent or not clock:
        return None
    moment = _at_time(sent.date(), clock, sent)
    return moment.isoformat() if moment and moment > sent else None


def _at_time(day: date, clock: re.Match[str] | None, sent: datetime | None) -> datetime | None:
    if not clock or not sent:
        return None
    # CST and IST each name several zones, and "3:30" is seldom meant as at night.
    if (clock["zone"] or "UTC").upper() not in ("UTC", "GMT") or re.fullmatch(r"[1-7]:\d\d", clock["time"]):
        return None
    written = re.sub(r"(?<=\d)\.(?=\d)", ":", clock["time"].lower()).replace(".", "")
    hour = time(12) if written == "noon" else parser.parse(written).time()
    return datetime.combine(day, hour, UTC if clock["zone"] else sent.tzinfo)


def _calendar_date(found: re.Match[str], today: date | None) -> date | None:
    if re.search(r"\d{4}", found["date"]):
        return parser.parse(found["date"]).date()
    return today and _coming(parser.parse(f"{found['date']} {today.year}").date(), today)


def _coming(day: date, today: date) -> date:
    # A date just gone is a slip or a late promise, and not next year's.
    return day if day > today - timedelta(days=30) else day + relativedelta(years=1)


def _numeric_date(found: re.Match[str], today: date | None) -> date | None:
    readings = {parser.parse(found["date"], dayfirst=order).date() for order in (True, False)}
    return readings.pop() if len(readings) == 1 else None


def _short_date(found: re.Match[str], today: date) -> date | None:
    first, second = int(found["first"]), int(found["second"])
    if first != second and max(first, second) <= 12:
        return None
    return _coming(date(today.year, min(first, second), max(first, second)), today)


def _end_of_month(found: re.Match[str], today: date) -> date:
    first = parser.parse(f"1 {found['month']} {found['year'] or today.year}").date()
    last = first + relativedelta(day=31)
    return last if found["year"] else _coming(last, today)


def _day_of_month(found: re.Match[str], today: date) -> date:
    day = int(found["day"])
    return (today + relativedelta(months=int(day < today.day))).replace(day=day)


def _weekday(found: re.Match[str], today: date) -> date:
    weekday = _DAY_NAMES.index(found["day"][:3].lower())
    if "next" in found[0].lower():
        return today + relativedelta(days=1, weekday=MO) + relativedelta(weekday=weekday)
    may_be_today = "this" in found[0].lower() or _DEADLINE.search(_before(found))
    return today + relativedelta(days=0 if may_be_today else 1, weekday=weekday)


def _span(found: re.Match[str], today: date) -> date:
    word, unit = found["count"].lower(), found["unit"].lower()
    count = int(word) if word.isdigit() else _COUNTS.index(word) + 1 if word in _COUNTS else 1
    if unit == "hour":
        return today + timedelta(days=count // 24)
    if unit == "month":
        return today + relativedelta(months=count)
    if unit in ("day", "week"):
        return today + timedelta(days=count * (7 if unit == "week" else 1))
    for _ in range(count):
        today += relativedelta(days=1, weekday=MO if today.weekday() >= FR.weekday else None)
    return today


_Resolver = Callable[[re.Match[str], date | None], date | None]


def _relative(resolve: Callable[[re.Match[str], date], date | None]) -> _Resolver:
    return lambda found, today: today and resolve(found, today)


def _moved(*steps: relativedelta) -> _Resolver:
    return _relative(lambda found, today: sum(steps, today))  # type: ignore[arg-type, return-value]


# "by the 20th" is a date, and "the March 20 minutes" is not.
_THE = rf"(?:{_WEEKDAY}[.,]? |(?<=by )|(?<=on )|(?<=before )|(?<=until )|(?<=than ))the "
_DATED = rf"(?:{_THE}|{_WEEKDAY}[.,]? )?"
_FORMS: list[tuple[re.Pattern[str], _Resolver]] = [
    (re.compile(rf"(?i)\b(?:{pattern})\b(?!'s|[:/-]\d)"), resolve)
    for pattern, resolve in (
        (rf"{_DATED}(?P<date>\d{{4}}[-/]\d\d?[-/]\d\d?)", _calendar_date),
        (rf"{_DATED}(?P<date>(?:{_MONTH}\.? {_DAY}|{_DAY} (?:of )?{_MONTH})(?:,? \d{{4}})?)", _calendar_date),
        (rf"{_DATED}(?P<date>\d\d?[./-]\d\d?[./-]\d{{4}})", _numeric_date),
        (
            rf"(?:{_WEEKDAY},? \(?|(?<=by )|(?<=on )|(?<=before ))(?P<first>\d\d?)/(?P<second>\d\d?)",
            _relative(_short_date),
        ),
        (rf"{_END_OF}(?P<month>{_MONTH})(?: (?P<year>\d{{4}}))?", _relative(_end_of_month)),
        (
            rf"{_THE}(?P<day>\d\d?)(?:st|nd|rd|th)(?! (?!(?:at|and|so|but|via|with|for|to|as)\b)\w)",
            _relative(_day_of_month),
        ),
        (
            rf"(?:next week,? (?:on )?|next |this )?(?P<day>{_WEEKDAY})(?: (?:of )?next week)?",
            _relative(_weekday),
        ),
        (r"(?:the )?day after tomorrow", _moved(relativedelta(days=2))),
        (r"tomorrow", _moved(relativedelta(days=1))),
        (
            rf"today|tonight|this (?:morning|afternoon|evening)"
            rf"|(?:eod|cob|close of business|{_END_OF}day)(?! (?:on )?(?:tomorrow|next|{_WEEKDAY}|{_MONTH}))",
            _moved(),
        ),
        (rf"(?:{_END_OF})?next week", _moved(relativedelta(days=1, weekday=MO), relativedelta(weekday=FR))),
        (rf"(?:{_END_OF}|this )week|eow", _moved(relativedelta(weekday=FR))),
        (rf"(?:{_END_OF})?next month", _moved(relativedelta(months=1, day=31))),
        (rf"(?:{_END_OF}|this )month|eom", _moved(relativedelta(day=31))),
        (rf"{_END_OF}year|eoy", _moved(relativedelta(month=12, day=31))),
        (r"(?:this|over the) weekend", _moved(relativedelta(weekday=SU))),
        (r"(?:with)?in (?:the next )?(?P<count>24|48|72) (?P<unit>hour)s", _relative(_span)),
        (
            rf"(?:with)?in (?:the next )?(?P<count>\d{{1,3}}|a|{'|'.join(_COUNTS)})"
            r" (?P<unit>(?:business |working )?day|week|month)s?",
            _relative(_span),
        ),
    )
]
