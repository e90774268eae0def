"""The words of the language, and those that mark a sentence as prose."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _phrases(meanings: dict[str, str]) -> dict[str, str]:
    """Each spelling with its meaning, the longest first."""
    found = {phrase: meaning for meaning, text in meanings.items() for phrase in text.split(", ")}
    return dict(sorted(found.items(), key=lambda item: -len(item[0])))


COMPARISONS = _phrases(
    {
        "==": "==, =, ===, equal to, equals, equal, exactly",
        "!=": "!=, !==, <>, ≠, different from, differs from, differ from, other than",
        ">=": ">=, ≥, at least, greater than or equal to, on or after, at or after",
        "<=": "<=, ≤, at most, less than or equal to, on or before, at or before, up to",
        ">": ">, greater than, more than, later than, after, above, over, exceeds, exceed",
        "<": "<, less than, fewer than, earlier than, before, below, under",
    }
)
OPEN_ENDS = _phrases(
    {
        ">=": "or more, or greater, or higher, or above, or over, or later, or after",
        "<=": "or less, or fewer, or lower, or below, or under, or earlier, or before",
    }
)
"""What may follow a number or a time, as in `3 or more`."""
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
COUNTS = {"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}

MODALS = ("must", "should", "shall", "has to", "have to", "needs to", "need to")
NEGATIVE_MODALS = ("cannot", "can't", "can not", "may not", "mustn't", "shouldn't", "doesn't", "don't")
LINK_VERBS = ("linked", "links", "link", "related", "relates", "connected")
PRESENT = ("exists", "exist", "present", "set", "required", "defined", "provided", "given", "non-empty")
ABSENT = ("absent", "missing", "empty", "unset", "blank")
NULLS = ("null", "none", "nil")

RESERVED = _words(
    """a an the each every all any no not and or if then when unless is are be been has have must should
    shall cannot in to of with via exists exist it its this that there they we you i nothing something
    everything anything none one some both either neither at by for"""
)
"""Never the name of a type or, unless it follows a type and a dot, of a property."""

FILE_ENDINGS = _words(
    "md txt json jsonl yaml yml toml ini cfg env csv tsv xml py js ts sh db sqlite lock log pdf exe com"
)
"""`README.md exists` is about a file."""

UNKNOWABLE = _words("now today tomorrow yesterday")
RANKS = _words("low medium high urgent critical")
"""They have an order for people, which is not that of the alphabet."""

CHOICE_FIELDS = _words(
    """status state stage phase type kind category priority grade level severity role outcome decision
    result verdict mode tier visibility platform currency enforcement"""
)
"""After `is`, a plain word is a value only for these: `title must be short` is a wish, not a comparison."""

QUALITIES = _words(
    """valid invalid correct known allowed appropriate accurate consistent current unchanged changed updated
    preserved immutable specified optional string text number numeric integer boolean positive negative
    lowercase uppercase nonempty non-null nonblank non-blank mandatory populated filled supported recognised
    recognized read-only readonly"""
)

NOT_ALTERNATIVES = _words(
    """more greater higher above over later after less fewer lower below under earlier before better worse
    similar equivalent so etc"""
).union(PRESENT, ABSENT)
"""After `or`, these say something about the value: `high or above`, `open or unset`."""

_IRREGULAR = {"people": "Person", "children": "Child"}


def looks_plural(name: str) -> bool:
    lowered = name.lower()
    singular_endings = ("ss", "us", "is", "news", "series", "species", "alias")
    return lowered in _IRREGULAR or (name[1:].endswith("s") and not lowered.endswith(singular_endings))


def singular(name: str) -> str:
    if not looks_plural(name):
        return name
    if name.lower() in _IRREGULAR:
        return _IRREGULAR[name.lower()]
    if name.endswith("ies") and not name.lower().endswith(("movies", "cookies")):
        return name[:-3] + "y"
    return name[:-2] if name.endswith(("sses", "xes", "ches", "shes", "tuses")) else name[:-1]
