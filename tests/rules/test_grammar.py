import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontobus.rules.contradictions import contradicts
from ontobus.rules.grammar import parse
from ontobus.rules.tree import is_blank


class Thing:
    """A subject with these properties. `linked` holds (id, type, rel)."""

    def __init__(self, linked=(), taken=(), any_exists=True, **properties):
        self.properties, self.linked, self.taken, self.any_exists = properties, linked, taken, any_exists

    def value(self, field):
        return self.properties.get(field)

    def present(self, field):
        return not is_blank(self.value(field))

    def links(self, type, rel, enough):
        return len({end for end, kind, name in self.linked if type in (None, kind) and rel in (None, name)})

    def unique(self, field):
        return field not in self.taken

    def type_exists(self):
        return self.any_exists


ONE = [("p1", "Project", "part_of")]
TWO = [*ONE, ("p2", "Project", "part_of")]
# Spellings of one rule, then a subject that keeps it and some that break it.
FORMS = [
    (
        "Task.owner must exist; Task.owner exists.; task.owner is required; Task.owner must be set;"
        "Every Task has an owner; Task has owner; Tasks must have an owner; `Task.owner` must not be empty;"
        "Task.owner != null; Task.owner is not null; Each Task's owner must exist; All Tasks have an owner",
        {"owner": "p"},
        [{}, {"owner": None}, {"owner": " "}, {"owner": []}],
    ),
    (
        "Task.owner must not exist; not Task.owner exists; Task has no owner; Task.owner == null",
        {},
        [{"owner": 0}, {"owner": False}],
    ),
    (
        "Every Task has x + y; Each Task has x and y; Task.x and Task.y must exist; Task has x, y;"
        "Task.x exists AND Task.y exists; Task.x exists && Task.y exists",
        {"x": 1, "y": 1},
        [{"x": 1}, {"y": 1}],
    ),
    ("Task has x, y or z; Task.x or Task.y must exist; Task.x exists or Task.y exists", {"y": 1}, [{}]),
    (
        "Task.status == open; Task.status = 'open'; Task.status is open; Task.status must be open;"
        'Task.status equals "open"; Task has status=open; Task.status must equal open',
        {"status": "open"},
        [{}, {"status": "Open"}, {"status": ["open"]}],
    ),
    (
        "Task.status != done; Task.status is not done; Task.status must not be done;"
        "Task.status not in [done, gone]; Task.status cannot be done or gone",
        {"status": "open"},
        [{}, {"status": "done"}],
    ),
    ("not Task.status == done; not (Task.status in [done])", {}, [{"status": "done"}]),
    (
        "Task.status in [open, in-progress]; Task.status must be one of open, in-progress;"
        "Task.status is open or in-progress; Task.status must be in ('open', 'in-progress');"
        "Task.status == open or Task.status == in-progress; Task.status is new, open or in-progress",
        {"status": "in-progress"},
        [{}, {"status": "done"}],
    ),
    (
        "Task.n must be >= 3; Task.n>=3; Task.n is at least 3; Task.n ≥ 3e0; Task.n must not be less than 3;"
        "Task.n is no less than 3; Task.n must exist and be greater than 2.5;"
        "Task.n is 3 or more; Task.n == 3 or higher; Task.n must not be 2 or less",
        {"n": 3},
        [{}, {"n": 2}, {"n": "3"}, {"n": True}],
    ),
    ("Task.n must be between -1 and 5; Task.n >= -1 and <= 5", {"n": -1}, [{"n": -2}, {"n": 6}]),
    ("Task.n is 0 or more than 5; Task.n must be 0 or above 5", {"n": 6}, [{"n": 1}, {"n": 5}]),
    ("Task.paid is true; Task.paid == True", {"paid": True}, [{"paid": 1}, {"paid": "true"}]),
    ("Task.code == 007; Task.code is '007'", {"code": "007"}, [{"code": 7}]),
    (
        "Task.due < 2025-05-06T10:00:00+02:00; Task.due is before 2025-05-06T08:00Z;"
        "Task.due must be 2025-05-06T07:59Z or earlier",
        {"due": "2025-05-06"},
        [{"due": "2025-05-06T09:00:00"}, {"due": "soon"}],
    ),
    (
        "Task.end >= Task.start if Task.end exists; if Task.end exists then Task.end >= Task.start;"
        "When Task.end is set, Task.end must not be before Task.start;"
        "Task.end >= Task.start unless Task.end is missing",
        {"start": 2},
        [{"start": 2, "end": 1}, {"end": 1}],
    ),
    ("Task.x must differ from Task.y; Task.x must differ from 2", {"x": 1, "y": 2}, [{"x": 2, "y": 2}]),
    ("Task has no x and no y; Task does not have x or y", {}, [{"x": 1}, {"y": 1}]),
    ("Task.status in [found, missing]; Task.status is found or 'missing'", {"status": "missing"}, [{}]),
    ("Task.x == 1 or Task.y == 1 and Task.z == 1", {"x": 1}, [{"y": 1}]),
    ("(Task.x == 1 or Task.y == 1) and Task.z == 1", {"x": 1, "z": 1}, [{"x": 1}]),
    (
        "Each Task is linked to at least 1 Project via part_of; Task must be linked to a Project via part_of;"
        "Tasks link to a Project or Goal via part_of or serves; Task is linked via part_of to a Project;"
        "Each Task is linked to one or more Projects via part_of",
        {"linked": TWO},
        [{}, {"linked": [("p", "Project", "other")]}, {"linked": [("p", "Person", "part_of")]}],
    ),
    ("Every Task is linked to exactly one Project", {"linked": ONE}, [{}, {"linked": TWO}]),
    ("Task is linked to at least 2 Projects", {"linked": TWO}, [{"linked": ONE}]),
    ("Task is not linked to a Project; Task is linked to no Projects", {}, [{"linked": ONE}]),
    ("Task has a title and is linked to a Project", {"title": "t", "linked": ONE}, [{"title": "t"}]),
    ("Task.tag must be unique; Each Task has a unique tag", {"tag": "t"}, [{"tag": "t", "taken": ["tag"]}]),
    ("Task exists; A Task must exist; At least one Task exists", {}, [{"any_exists": False}]),
    ("No Task exists; Task must not exist", {"any_exists": False}, [{}]),
    ("Task.状态 == 完成", {"状态": "完成"}, [{"状态": "开始"}]),
]


@pytest.mark.parametrize(("spellings", "kept", "broken"), FORMS)
def test_each_spelling_means_the_same(spellings, kept, broken):
    for text in spellings.split(";"):
        rule = parse(text)
        assert rule, text
        assert (rule.type.lower(), rule.created_only) == ("task", False), text
        assert rule.holds(Thing(**kept)), text
        assert not any(rule.holds(Thing(**properties)) for properties in broken), text


@pytest.mark.parametrize(
    "text",
    [
        "Created Plan has status=draft",
        "New Plan starts with status=draft",
        "Every new Plan must have status = draft",
        "New Plans start with status=draft",
        "Plan is created with status=draft",
        "Created Plan.status == draft",
        "A newly created plan has status set to draft",
    ],
)
def test_on_creation_only(text):
    rule = parse(text)
    assert (rule.type.title(), rule.created_only, rule.fields) == ("Plan", True, ("status",))
    assert rule.holds(Thing(status="draft")) and not rule.holds(Thing(status="final"))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Created Harvest entity",
        "Tree.tag must be unique within its row",
        "Each PRIME Harvest is linked to at least 1 Picker",
        "The barn scale was checked this week",
        "Nothing picked today is left unlisted",
        "Tree.age must be >= 4 before writing Harvest with grade=PRIME",
        "Tree.row 不能为空",
        "Picker is ok",
        "Harvest lists weight",
        "Hive.site ought to suit the season",
        "Task.title must be short",
        "Task.status must be valid",
        "Task.due must be in future",
        "Task.due > today",
        "Task.priority >= high",
        "Task.due is not required",
        "Task has finished",
        "Task has a Project",
        "README.md exists",
        "the user has access",
        "Task.title exists and Project.name exists",
        "Task.due <= Project.end_date",
        "Task.title exists and created Task has status=open",
        "Created Task has x and every Task has y",
        "Task has x and y or z",
        "Task.x and Task.y must be unique",
        "not every Task has title",
        "No Task has status=done",
        "Task.status == in progress",
        "Task.priority must be high or above",
        "Task.n is 1, 3 or more",
        "Task.status is open or unset",
        "Task.status must be one of open, done, etc.",
        "Task.status must be open/done",
        "Task.status is mandatory",
        "Task.end must differ from start",
        "Task has no owner or team",
        "Credential has no password, token or key",
        "Task.status in []",
        "Task.n == 1 + 2",
        "Task.owner.name exists",
        "Task is linked to 2 Projects via part_of or serves",
        "(Task.title exists",
        "(" * 400 + "Task.x exists" + ")" * 400,
        "not " * 240 + "Task.x exists",
        "Task.x exists" + " " * 1000,
    ],
    ids=lambda text: text[:50],
)
def test_prose_and_unclear_sentences_are_not_rules(text):
    assert parse(text) is None


def test_a_rule_says_what_it_mentions():
    rule = parse("New Harvests link to a Tree or Row via picked_from or gathered_in")
    assert (rule.types, rule.created_only, rule.needs_subject) == (("Harvest", "Tree", "Row"), True, True)
    assert not parse("Project exists").needs_subject
    assert parse("Address must have a city").type == "Address"


@pytest.mark.parametrize(
    "text",
    [
        "end >= start if end exists",
        "if end exists: end >= start",
        "Event.end >= Event.start if end exists",
        "end must not be before start when end is set",
    ],
)
def test_schema_rules_have_bare_fields(text):
    rule = parse(text, subject="Event")
    assert rule.holds(Thing(start=2)) and rule.holds(Thing(start=2, end=2))
    assert not rule.holds(Thing(start=2, end=1))


def test_a_plain_word_is_a_value_unless_it_is_a_known_field():
    assert parse("end != start", subject="Event", fields=["start"]).fields == ("end", "start")
    assert parse("status != open", subject="Event").fields == ("status",)
    assert parse("created <= updated", subject="Note").fields == ("created", "updated")
    assert parse("Task.title exists", subject="Event") is None


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("T.x == a; t.x == b", True),
        ("T.x > 5; T.x < 3", True),
        ("T.x > 5; T.x <= 5", True),
        ("T.x >= 5; T.x <= 5; T.x != 5", True),
        ("T.x must exist; T.x must not exist", True),
        ("T.x == a; T.x must not exist", True),
        ("T.x == 1 and T.x == 2", True),
        ("T.x in [a, b]; T.x in [c, d]", True),
        ("T.x > T.y; T.y > T.x", True),
        ("T.x > 1; T.x == a", True),
        ("T.y == 1 if T.x exists; T.x == 3; T.y == 2", True),
        ("Task is linked to at least 2 Goals; Task is linked to at most 1 Goal", True),
        ("Task exists; No Task exists", True),
        (";".join(f"T.f{n} > 1" for n in range(60)) + "; T.f30 < 1", True),
        ("T.x == a; U.x == b", False),
        ("T.x > 3; T.x < 4", False),
        ("T.x >= 5; T.x <= 5.0", False),
        ("T.x in [a, b]; T.x != a", False),
        ("not T.x > 3; not T.x <= 3", False),
        ("T.x == 2025-01-01; T.x == 2025-01-01T00:00:00Z", False),
    ],
    ids=lambda value: str(value)[:50],
)
def test_contradictions(texts, expected):
    assert contradicts([parse(text) for text in texts.split(";")]) is expected


VALUES = [None, "", 0, 1, 1.5, 2, 3, "a", "b", "c", True, "2025-01-01", []]
clauses = st.builds(
    "{}T.{} {}".format,
    st.sampled_from(["", "not "]),
    st.sampled_from("xy"),
    st.just("exists")
    | st.builds(
        "{} {}".format,
        st.sampled_from(["==", "!=", "<", "<=", ">", ">="]),
        st.sampled_from(["1", "2", "'b'", "''", "T.x", "T.y", "2025-01-01"]),
    ),
)


@settings(max_examples=200)
@given(st.lists(clauses | st.builds("{} or {}".format, clauses, clauses), min_size=2, max_size=5))
def test_a_contradiction_has_no_counterexample(texts):
    rules = [parse(text) for text in texts]
    satisfiable = any(all(rule.holds(Thing(x=x, y=y)) for rule in rules) for x in VALUES for y in VALUES)
    assert not (satisfiable and contradicts(rules))


SENTENCES = [text.split() for form in FORMS for text in form[0].split(";")]
WORDS = sorted({word for sentence in SENTENCES for word in sentence} | set("()[],:'\"²-"))


@settings(max_examples=500)
@given(
    st.sampled_from(SENTENCES),
    st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=3),
    st.integers(0, 9),
    st.integers(0, 2),
    st.sampled_from([1, 1, 1, 90]),
    st.sampled_from([None, "Task"]),
)
def test_any_sentence_gives_a_working_rule_or_none(sentence, noise, start, dropped, repeats, subject):
    text = " ".join(sentence[:start] + noise * repeats + sentence[start + dropped :])
    if rule := parse(text, subject=subject):
        thing = Thing(n=3, status="open", linked=ONE)
        assert not (rule.holds(thing) and contradicts([rule]))
        assert parse(text + " as a rule of thumb", subject=subject) is None
