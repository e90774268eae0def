from datetime import datetime

import pytest
from due_dates import due_date

WEDNESDAY = datetime.fromisoformat("2026-03-04T09:00:00+01:00")


@pytest.mark.parametrize(
    ("words", "due"),
    [
        ("by Friday 20th", "2026-03-20"),
        ("on Tuesday 17th", "2026-03-17"),
        ("a week on Friday", "2026-03-13"),
        ("on Friday in two weeks", "2026-03-20"),
        ("the first Monday of next month", "2026-04-06"),
        ("by the end of today", "2026-03-04"),
        ("a week from today", "2026-03-11"),
        ("by the end of the quarter", "2026-03-31"),
        ("by the end of next quarter", "2026-06-30"),
        ("on the last Friday of the month", "2026-03-27"),
        ("on the second Tuesday in January", "2027-01-12"),
        ("by the 15th of next month", "2026-04-15"),
        ("two weeks from tomorrow", "2026-03-19"),
        ("in a fortnight", "2026-03-18"),
        ("today or tomorrow", "2026-03-05"),
        ("on the morning of March 20", "2026-03-20"),
        ("this coming Monday", "2026-03-09"),
        ("by 3/20/26", "2026-03-20"),
        ("by 20-Mar-2026", "2026-03-20"),
        ("in two hours", "2026-03-04T11:00:00+01:00"),
        ("tomorrow evening at 8:30", "2026-03-05"),
    ],
)
def test_dates(words, due):
    assert due_date(f"send it {words}", WEDNESDAY) == due


@pytest.mark.parametrize(
    "words",
    [
        "by Friday 19th",
        "by Friday, March 19",
        "on Friday the twentieth",
        "the Friday after next",
        "on Friday week",
        "on Friday last week",
        "on Monday this week",
        "on the Monday before May 25",
        "a week on Wednesday",
        "in the third week of April",
        "early next week",
        "on March 9-11",
        "between Monday and Friday",
        "by March 20 next year",
        "by February 15",
        "in 2 weeks and 3 days",
        "in a day or two",
        "within a week of the audit",
        "at 3pm on the first day of spring",
        "so that the 2 may start",
    ],
)
def test_no_date_beats_a_wrong_one(words):
    assert due_date(f"send it {words}", WEDNESDAY) is None
