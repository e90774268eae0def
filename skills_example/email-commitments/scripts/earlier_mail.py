"""Knows where an earlier mail starts inside a reply, by the shape of its heading and so in any language."""

import re

LINES_NEEDED = 12
"""How far a heading may reach, from its first line."""

_ADDRESS = re.compile(r"\w ?@ ?\w|\w at [\w-]+\.[a-z]{2}|/O=")
_TIME = re.compile(r"(?<!\d)\d\d?[:h]\d\d(?!\d)|\d\d? ?[時时]")
# The Nordic countries write 14.30. Only after a year is that no price or version.
_DATE_WITH_DOTTED_TIME = re.compile(r"(?<!\d)(?:19|20)\d\d,? (?:klo? ?\.? ?)?[0-2]?\d\.[0-5]\d(?!\d)")
_DATE = re.compile(r"(?<!\d)(?:(?:19|20)\d\d|\d\d?[./-]\d\d?[./-]\d\d)(?!\d)")
_FIELD = re.compile(
    r"\*?(?P<label>[^\W\d_][^\s:：]{0,15}(?: [^\s\d:：]{1,12}){0,2}) ?\*?[:：](?!//)\*?(?P<value>.*)"
)
# Outlook may leave out every address, and then only the first label tells a heading from an agenda.
_FROM = {"from", "von", "de", "van", "da", "från", "fra", "od", "от", "lähettäjä", "feladó", "kimden"}
_FROM |= {"发件人", "寄件者", "寄件人", "差出人", "보낸 사람"}
_ENGLISH_FIELDS = {"sent", "date", "to", "cc", "subject"}
_NOT_A_SENDER = re.compile(r"(?i)(?:[\w-]+-by|who|host|contact|organi[sz]er|attendees|e-?mail|link|fixes)$")
# Lotus Notes names the sender and the time without labels, and may set the fields in a column beside them.
_NOTES_LATER_FIELD = re.compile(r"(?:^|  |\t)(?:cc|Subject):")
_NOTES_TIME = re.compile(
    r"\d\d?[./]\d\d?[./]\d{2,4} +\d\d?:\d\d(?::\d\d)?(?: [AP]M)?(?: [A-Z]{2,4}\d?)?(?:$|\s\s)"
)
_NOTES_FIRST_FIELD = re.compile(r"(?:.{0,60}(?:  |\t))?To:\s")

_BANNER = re.compile(
    r"""(?ix)
      -+\ ?(?:original|forwarded|reply)\ (?:message|appointment|mail)\ ?-+$
    | -{2,}\ ?(?:forwarded\ (?:by|message\ from)|inline\ attachment\ follows)\b
    | begin\ forwarded\ message:$
    | -{3,}\ ?[^\W\d_][^:]{0,40}-{3}\ ?[^\W\d_][\w\ ]{0,15}:[^:]*@  # Yahoo, which runs the fields on
    | >{3}\ .*\d:\d\d.*\ >{3}$  # GroupWise
    """
)
_RULED_TITLE = re.compile(r"[-_=]{2,} ?[^\W\d_].*[-_=]{2}$")
_WROTE = re.compile(
    r"(?i)\b(?:wrote|writes|schrieb|écrit|escribió|escreveu|schreef|scritto|skrev|kirjoitti|napisał|pisze)\b"
    r"|\b(?:írta|yazdı)\b|写道|寫道|написал|пишет"
)
_ENDS_AS_ATTRIBUTION = re.compile(r"(?:[:：]|-{3})$")
_ENGLISH_ATTRIBUTION = re.compile(
    r"(?:On .*|.*@.*|(?!I |We |You )(?:[A-Z]\S* ){0,2}[A-Z]\S*) (?<!\bI )(?:wrote|writes):$"
)
_ENDS_IN_ADDRESS = re.compile(r"@[\w.-]+ ?>\)? ?[:：]$")
_OPENS_WITH_DATE = re.compile(r"(?:-+ ?)?(?:(?:On|Am|Le|El|Op|Il|Em|Den|W dniu) |\d|在)")


def starts_earlier_mail(lines: list[str]) -> bool:
    """Whether these lines open with the heading of a forwarded mail, or of one quoted without marks."""
    if not lines[0]:
        return False
    return bool(_BANNER.match(lines[0])) or _is_header_block(lines) or _is_notes_heading(lines)


def attribution_length(lines: list[str]) -> int:
    """How many lines "On … wrote:" takes at the start of these: mailers wrap a long one."""
    if _is_attribution(lines[0]):
        return 1
    if lines[1:2] == ["wrote:"] and _ADDRESS.search(lines[0]) and not lines[0].startswith(">"):
        return 2
    if not _OPENS_WITH_DATE.match(lines[0]) or not _DATE.search(lines[0]):
        return 0
    for length in (2, 3):
        last = "".join(lines[length - 1 : length])
        if not last or last.startswith(("On ", "> ")):
            break
        if _is_attribution(" ".join(lines[:length])):
            return length
    return 0


def _is_attribution(line: str) -> bool:
    if line.startswith(">") or not _ENDS_AS_ATTRIBUTION.search(line):
        return False
    if _ENGLISH_ATTRIBUTION.match(line):
        return True
    has_date, has_address = _DATE.search(line), _ADDRESS.search(line)
    if _WROTE.search(line):
        return bool(has_address or _has_date_and_time(line) or (has_date and _OPENS_WITH_DATE.match(line)))
    # In an unknown language: when, who, and at most a verb.
    after_address = line.rpartition(">")[2]
    names_sender = _ENDS_IN_ADDRESS.search(line) or (has_address and len(after_address.split()) <= 2)
    return bool(_has_date_and_time(line) and names_sender)


def _has_date_and_time(text: str) -> bool:
    return bool((_DATE.search(text) and _TIME.search(text)) or _DATE_WITH_DOTTED_TIME.search(text))


def _is_header_block(lines: list[str]) -> bool:
    """Lines of "label: value" that say who wrote and when. A value may be wrapped."""
    if _RULED_TITLE.match(lines[0]):
        lines = [line for line in lines[1:] if line] or [""]
    fields = _fields(lines)
    if len(fields) < 2:
        return False
    labels = [label for label, _ in fields]
    is_dated = [_has_date_and_time(value) for _, value in fields]
    if labels[0] in _FROM:
        is_from_an_address = len(fields) > 2 and bool(_ADDRESS.search(fields[0][1]))
        return labels[1] in _ENGLISH_FIELDS or any(is_dated) or is_from_an_address
    if len(fields) < 3 or not any(is_dated):
        return False
    if labels[0] in _ENGLISH_FIELDS and "from" in labels:
        return True
    # In an unknown language: the sender's address comes first, or else the recipient's follows the time.
    has_address = [bool(_ADDRESS.search(value)) and not _NOT_A_SENDER.match(label) for label, value in fields]
    return has_address[0] or (has_address[2] and is_dated[1] and len(fields) > 3)


def _fields(lines: list[str]) -> list[tuple[str, str]]:
    """The labels, in lower case, and values with which these lines open."""
    fields: list[tuple[str, str]] = []
    lines_since_field = 0
    for line in lines:
        field = _FIELD.match(line)
        if field:
            fields.append((field["label"].lower().rstrip("*"), field["value"]))
            lines_since_field = 0
        elif not fields or lines_since_field == 2 or not (line or fields[0][0] in _FROM):
            break
        else:
            fields[-1] = (fields[-1][0], f"{fields[-1][1]} {line}")
            lines_since_field += 1
    return fields


def _is_notes_heading(lines: list[str]) -> bool:
    """A name, a time, and then To and cc. Where the name is not a line of its own, it starts at To."""
    filled = [line for line in lines if line]
    if _NOTES_FIRST_FIELD.match(lines[0]):
        has_address = _ADDRESS.search("".join(filled[:3]))
        return bool(has_address) and any(_NOTES_LATER_FIELD.search(line) for line in filled[1:])
    is_dated = _NOTES_TIME.search(lines[0]) or (
        _is_name(lines[0]) and any(_NOTES_TIME.match(line) for line in lines[1:2])
    )
    return bool(is_dated and any(_NOTES_FIRST_FIELD.match(line) for line in filled[1:6]))


def _is_name(line: str) -> bool:
    return bool(_ADDRESS.search(line)) or (len(line.split()) <= 4 and line.istitle() and line[-1].isalpha())
