"""The ways to name a day in English, each with the day that it means."""

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta

from dateutil import parser
from dateutil.relativedelta import FR, MO, SU, relativedelta

_DAY_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_PLACES = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}

WEEKDAY = (
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|tues?|thu(?:rs?)?|fri|(?-i:Mon|Wed)"
    r"|(?:(?<=by )|(?<=on )|(?<=next )|(?<=this )|(?<=coming )|(?<=week ))"
    r"(?:mon|wed|(?-i:Sat|Sun)(?! (?-i:[A-Z][a-z]{3}))))"
)
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY)|may(?! [a-z])|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
TOMORROW = r"(?:tomm?orr?ow|tmrw?)"
COUNT = rf"(?:\d{{1,3}}|{'|'.join(_COUNTS)})"
_ORDINAL = r"(?:st|nd|rd|th)"
_DAY = rf"\d\d?{_ORDINAL}?"
_END_OF = r"(?:the )?end of (?:the |this )?"
_SPAN = rf"(?P<count>{COUNT}|an?) (?P<unit>(?:business |working )?day|week|fortnight|month|year)s?"
_WHICH_MONTH = rf"(?:(?P<which>this|the|next) month|(?P<month>{MONTH})(?:,? (?P<year>\d{{4}}))?)"
_AFTER_A_PREPOSITION = r"(?:(?<=by )|(?<=on )|(?<=before )|(?<=until )|(?<=than ))"
_ON_WEEKDAY = rf"(?:(?:this |next )?(?:coming )?(?P<weekday>{WEEKDAY})[.,]? \(?(?:the )?)"
# "by the 20th" is a date, and "the March 20 minutes" is not.
_DATED = rf"(?:{_ON_WEEKDAY}|{_AFTER_A_PREPOSITION}the )"
_NO_NOUN_FOLLOWS = r"(?! (?!(?:at|and|or|so|but|via|with|for|to|as|by|in|if|when|once|after)\b)\w)"

DEADLINE = re.compile(r"(?i)\b(?:by|before|until|than|within) +(?:on )?$")

Resolver = Callable[[re.Match[str], date | None], date | None]


def day_meant(found: re.Match[str], resolve: Resolver, sent: datetime | None) -> date | None:
    """The day of a form, unless a weekday beside it says another."""
    day = resolve(found, sent.date() if sent else None)
    weekday = found.groupdict().get("weekday")
    if day and weekday and day.weekday() != _number_of(weekday):
        return None
    return day


def count_of(word: str) -> int:
    """The number that "3", "three" or "a" stands for."""
    if word.isdigit():
        return int(word)
    return _COUNTS.index(word.lower()) + 1 if word.lower() in _COUNTS else 1


def _number_of(weekday: str) -> int:
    return _DAY_NAMES.index(weekday[:3].lower())


def _calendar_date(found: re.Match[str], today: date | None) -> date | None:
    if re.search(r"\d{4}", found["date"]):
        return parser.parse(found["date"]).date()
    return today and _coming(parser.parse(f"{found['date']} {today.year}").date(), today)


def _coming(day: date, today: date) -> date | None:
    """For a date with no year. One just gone is a late promise, and one a few weeks gone is unclear."""
    days_gone = (today - day).days
    if days_gone <= 7:
        return day
    return day + relativedelta(years=1) if days_gone >= 30 else None


def _numeric_date(found: re.Match[str], today: date | None) -> date | None:
    month, day = sorted((int(found["first"]), int(found["second"])))
    if month != day and day <= 12:
        return None
    year = found.groupdict().get("year")
    if year and len(year) == 4:
        return date(int(year), month, day)
    if not today:
        return None
    if year:
        return date(today.year, month, day) if int(year) == today.year % 100 else None
    return _coming(date(today.year, month, day), today)


def _in_month(found: re.Match[str], today: date, step: Callable[[date], date]) -> date | None:
    """A day of "next month" or "March", by its step from the first of that month."""
    if found["which"]:
        return step(today + relativedelta(months=int(found["which"].lower() == "next"), day=1))
    first = parser.parse(f"1 {found['month']} {found['year'] or today.year}").date()
    if found["year"] or step(first) >= today:
        return step(first)
    day = _coming(step(first), today)
    return day and step(first.replace(year=day.year))


def _end_of_month(found: re.Match[str], today: date) -> date | None:
    return _in_month(found, today, lambda first: first + relativedelta(day=31))


def _day_in_month(found: re.Match[str], today: date) -> date | None:
    return _in_month(found, today, lambda first: first.replace(day=int(found["day"])))


def _weekday_in_month(found: re.Match[str], today: date) -> date | None:
    weekday, place = _number_of(found["day"]), found["place"].lower()
    if place == "last":
        step = relativedelta(day=31, days=-6, weekday=weekday)
    else:
        step = relativedelta(weeks=_PLACES[place] - 1, weekday=weekday)
    return _in_month(found, today, lambda first: first + step)


def _day_of_month(found: re.Match[str], today: date) -> date:
    day = int(found["day"])
    return (today + relativedelta(months=int(day < today.day))).replace(day=day)


def _end_of_quarter(found: re.Match[str], today: date) -> date:
    months_left = -today.month % 3 + (3 if found["next"] else 0)
    return today + relativedelta(months=months_left, day=31)


def _end_of_week(found: re.Match[str], today: date) -> date | None:
    # On a Saturday, "this week" has no Friday left.
    return None if today.weekday() == _number_of("sat") else today + relativedelta(weekday=FR)


def _weekday(found: re.Match[str], today: date) -> date | None:
    weekday, words = _number_of(found["day"]), found[0].lower()
    if "next" in words:
        return today + relativedelta(days=1, weekday=MO) + relativedelta(weekday=weekday)
    if "this week" in words:
        return today + relativedelta(weekday=weekday) if weekday >= today.weekday() else None
    is_deadline = DEADLINE.search(found.string, max(0, found.start() - 40), found.start())
    may_be_today = ("this" in words or is_deadline) and "coming" not in words
    return today + relativedelta(days=0 if may_be_today else 1, weekday=weekday)


def _span(found: re.Match[str], start: date) -> date:
    count, unit = count_of(found["count"]), found["unit"].lower()
    if unit in ("month", "year"):
        return start + relativedelta(months=count * (12 if unit == "year" else 1))
    if unit in ("hour", "day", "week", "fortnight"):
        return start + timedelta(hours=count * {"hour": 1, "day": 24, "week": 168, "fortnight": 336}[unit])
    for _ in range(count):
        start += relativedelta(days=1, weekday=MO if start.weekday() >= FR.weekday else None)
    return start


def _span_from_a_day(found: re.Match[str], today: date) -> date | None:
    if found["day"]:
        # Said on a Friday, "a week on Friday" may be 7 days away or 14.
        start = today + relativedelta(weekday=_number_of(found["day"]))
        return _span(found, start) if start != today else None
    return _span(found, today + timedelta(days=1 if found["tomorrow"] else 0))


def _weekday_weeks_ahead(found: re.Match[str], today: date) -> date:
    monday = _span(found, today) + relativedelta(weekday=MO(-1))
    return monday + relativedelta(weekday=_number_of(found["day"]))


def _relative(resolve: Callable[[re.Match[str], date], date | None]) -> Resolver:
    return lambda found, today: today and resolve(found, today)


def _moved(*steps: relativedelta) -> Resolver:
    return _relative(lambda found, today: sum(steps, today))  # type: ignore[arg-type, return-value]


_YEAR = r"(?:19|20)\d\d"
_WRITTEN_DATE = (
    rf"(?:{MONTH}\.?[ -]{_DAY}|{_DAY}(?: of |[ -])?{MONTH})(?:,? {_YEAR})?"
    rf"|\d\d?[/-]{MONTH}[/-]{_YEAR}|{_YEAR}[ /-]{MONTH}[ /-]{_DAY}"
)
_TWO_NUMBERS = r"(?P<first>\d\d?)/(?P<second>\d\d?)"
_CALENDAR_FORMS: list[tuple[str, Resolver]] = [
    (rf"{_DATED}?(?P<date>{_YEAR}[-/](?:0?\d|1[012])[-/]\d\d?)", _calendar_date),
    (rf"{_DATED}?(?P<date>{_WRITTEN_DATE})", _calendar_date),
    (rf"{_DATED}?(?P<first>\d\d?)[./-](?P<second>\d\d?)[./-](?P<year>\d{{4}})", _numeric_date),
    (rf"(?:{_ON_WEEKDAY}|{_AFTER_A_PREPOSITION}){_TWO_NUMBERS}(?:/(?P<year>\d\d))?", _numeric_date),
    (rf"{_DATED}(?P<day>\d\d?){_ORDINAL}{_NO_NOUN_FOLLOWS}", _relative(_day_of_month)),
    (rf"{_DATED}(?P<day>\d\d?){_ORDINAL} (?:of )?{_WHICH_MONTH}", _relative(_day_in_month)),
    (rf"(?:{_END_OF}|the last day of ){_WHICH_MONTH}", _relative(_end_of_month)),
    (
        rf"(?:the )?(?P<place>{'|'.join(_PLACES)}|last) (?P<day>{WEEKDAY}) (?:of|in) {_WHICH_MONTH}",
        _relative(_weekday_in_month),
    ),
]
_NEARBY_FORMS: list[tuple[str, Resolver]] = [
    (
        rf"(?:(?:next|this) week,? (?:on )?|next |this |the (?=coming ))?(?:coming )?(?P<day>{WEEKDAY})"
        r"(?:,? +(?:of )?(?:next|this) week)?",
        _relative(_weekday),
    ),
    (rf"(?:the )?day after {TOMORROW}", _moved(relativedelta(days=2))),
    (rf"{TOMORROW}(?:,? \(?(?P<weekday>{WEEKDAY}))?", _moved(relativedelta(days=1))),
    (rf"today,? \(?(?P<weekday>{WEEKDAY})", _moved()),
    (rf"(?:{_END_OF})?today|tonight|this (?:morning|afternoon|evening)", _moved()),
    (rf"eod|cob|close of business|{_END_OF}(?:business |working )?day", _moved()),
    (rf"(?:{_END_OF})?next week", _moved(relativedelta(days=1, weekday=MO), relativedelta(weekday=FR))),
    (rf"(?:{_END_OF}|this )week|eow", _relative(_end_of_week)),
    (r"next month", _moved(relativedelta(months=1, day=31))),
    (rf"(?:{_END_OF}|this )month|month[ -]end|(?:the )?eom", _moved(relativedelta(day=31))),
    (rf"{_END_OF}(?P<next>next )?quarter|quarter[ -]end|(?:the )?eoq", _relative(_end_of_quarter)),
    (rf"{_END_OF}year|year[ -]end|(?:the )?eoy", _moved(relativedelta(month=12, day=31))),
    (r"(?:this|over the) weekend", _moved(relativedelta(weekday=SU))),
]
_SPAN_FORMS: list[tuple[str, Resolver]] = [
    (r"(?:with)?in (?:the next )?(?P<count>24|48|72) (?P<unit>hour)s", _relative(_span)),
    (rf"(?:with)?in (?:the next )?{_SPAN}(?:'?s? time)?", _relative(_span)),
    (
        rf"(?:in )?{_SPAN} (?:(?:from|after) (?:now|today|(?P<tomorrow>{TOMORROW}))"
        rf"|(?:from |(?<=week )on |(?<=weeks )on )(?:this )?(?P<day>{WEEKDAY}))",
        _relative(_span_from_a_day),
    ),
    (
        rf"(?P<day>{WEEKDAY}),? (?:in |(?=\w+ weeks? from now))(?P<count>{COUNT}|a) (?P<unit>week)s?"
        r"(?:'?s? time| from now)?",
        _relative(_weekday_weeks_ahead),
    ),
]
FORMS = [
    (re.compile(rf"(?i)\b(?:{pattern})\b(?!'s|[:/.-]\d)"), resolve)
    for pattern, resolve in (*_CALENDAR_FORMS, *_NEARBY_FORMS, *_SPAN_FORMS)
]
