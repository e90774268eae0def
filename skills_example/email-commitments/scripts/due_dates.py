"""Resolves "by Friday" against the day on which it was written. Gives nothing rather than a guess."""

import re
from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta

from dateutil import parser
from dateutil.relativedelta import FR, MO, relativedelta

_DAY_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?-i:Mon|Tues?|Wed|Thu(?:rs?)?|Fri))"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_END_OF = r"(?:the )?end of (?:the |this )?"
_CLOCK = re.compile(
    r"(?i)(?:\b(?:by|at|before|until|than)|day,?|tomorrow) "
    r"(?P<time>\d{1,2}(?::\d\d)? ?[ap]\.?m\b\.?|\d{1,2}:\d\d\b|noon\b)(?-i: (?P<zone>UTC|[A-Z]{1,3}T)\b)?"
)
_DEADLINE = re.compile(r"(?i)\b(?:by|before|until|than|within) (?:[\d:]+ ?[ap]m |noon |eod |cob )?(?:on )?$")
# "the notes from Monday" says what is sent, and not when.
_TOPIC = re.compile(r"(?i)\b(?:from|about|last|since|after|the|our|your|(?<!ready )for|(?<!day )of) $")


def due_date(words: str, sent: datetime | None, *, is_lead: bool = False) -> str | None:
    """An ISO date, or a time with its zone. Words that lead up to a promise count only if they end in one."""
    words = words.rstrip(", ") if is_lead else words
    candidates = [
        (not _DEADLINE.search(_before(found)), found.start(), rank, found, resolve)
        for rank, (pattern, resolve) in enumerate(_FORMS)
        for found in pattern.finditer(words)
        if not _TOPIC.search(_before(found)) and (not is_lead or found.end() == len(words))
    ]
    clock = _CLOCK.search(words)
    try:
        if candidates:
            *_, found, resolve = min(candidates, key=lambda candidate: candidate[:3])
            day = resolve(found, sent.date() if sent else None)
        else:
            day = sent.date() if sent and clock and not is_lead else None
        return _with_time(day, clock, sent) if day else None
    except (ValueError, OverflowError):
        return None


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - 40) : found.start()]


def _with_time(day: date, clock: re.Match[str] | None, sent: datetime | None) -> str:
    # Abbreviations such as CST and IST each name several zones.
    if not clock or not sent or clock["zone"] not in (None, "UTC", "GMT"):
        return day.isoformat()
    hour = (
        time(12) if clock["time"].lower() == "noon" else parser.parse(clock["time"].replace(".", "")).time()
    )
    return datetime.combine(day, hour, UTC if clock["zone"] else sent.tzinfo).isoformat()


def _calendar_date(found: re.Match[str], today: date | None) -> date | None:
    if re.search(r"\d{4}", found["date"]):
        return parser.parse(found["date"]).date()
    if today is None:
        return None
    day = parser.parse(f"{found['date']} {today.year}").date()
    # A date just gone is a slip or a late promise, and not next year's.
    return day if day > today - timedelta(days=30) else day + relativedelta(years=1)


def _numeric_date(found: re.Match[str], today: date | None) -> date | None:
    readings = {parser.parse(found["date"], dayfirst=order).date() for order in (True, False)}
    return readings.pop() if len(readings) == 1 else None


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
    if unit == "month":
        return today + relativedelta(months=count)
    if unit in ("day", "week"):
        return today + timedelta(days=count * (7 if unit == "week" else 1))
    for _ in range(count):
        today += relativedelta(days=1, weekday=MO if today.weekday() >= FR.weekday else None)
    return today


_Resolver = Callable[[re.Match[str], date | None], date | None]


def _relative(resolve: Callable[[re.Match[str], date], date]) -> _Resolver:
    return lambda found, today: today and resolve(found, today)


def _moved(*steps: relativedelta) -> _Resolver:
    return _relative(lambda found, today: sum(steps, today))  # type: ignore[arg-type, return-value]


# "by the 20th" is a date, and "the March 20 minutes" is not.
_THE = rf"(?:{_WEEKDAY},? |(?<=by )|(?<=on )|(?<=before )|(?<=until )|(?<=than ))the "
_DATED = rf"(?:{_THE}|{_WEEKDAY},? )?"
_FORMS: list[tuple[re.Pattern[str], _Resolver]] = [
    (re.compile(rf"(?i)\b(?:{pattern})\b(?!'s|[:/-]\d)"), resolve)
    for pattern, resolve in (
        (rf"{_DATED}(?P<date>\d{{4}}[-/]\d\d?[-/]\d\d?)", _calendar_date),
        (rf"{_DATED}(?P<date>(?:{_MONTH}\.? {_DAY}|{_DAY} (?:of )?{_MONTH})(?:,? \d{{4}})?)", _calendar_date),
        (rf"{_DATED}(?P<date>\d\d?[./-]\d\d?[./-]\d{{4}})", _numeric_date),
        (
            rf"{_THE}(?P<day>\d\d?)(?:st|nd|rd|th)(?! (?!at|and)\w)",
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
        (
            rf"(?:with)?in (?P<count>\d{{1,3}}|a|{'|'.join(_COUNTS)})"
            r" (?P<unit>(?:business |working )?day|week|month)s?",
            _relative(_span),
        ),
    )
]
