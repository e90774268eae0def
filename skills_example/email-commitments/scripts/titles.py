"""Turns the words of a promise into a title that can stand alone on a to-do list."""

import re

_LONGEST_TITLE = 300
_LONGEST_SUBJECT = 120

_LOOSE_END = re.compile(r"(?:[ .,;:!(\[*–—-]|\b(?:and|but|so|then|or|which|that I)\b)$")
_SMILEY = re.compile(r" [:;]-?[)D](?!\w)")
_REPLY_MARKS = re.compile(r"(?i)^(?:(?:re|fwd?|aw|wg|sv|antw)(?:\[\d+\])? ?: ?|\[[^\]]{0,40}\] ?)+")
# After its verb, a title made only of these says nothing of what it is about.
_EMPTY_WORD = re.compile(
    r"""(?ix)
      it|its|this|that|these|those|them|one|some|something|so|same|the|an?|any|all|both|you|him|her|us|my|your
    | about|after|and|around|as|at|back|before|by|for|from|here|in|into|of|off|on|out|over|then|there
    | to|up|with|again|asap|away|later|now|right|shortly|soon|too|well|possible|myself|accordingly
    | tonight|tomorrow|\w+day|morning|afternoon|evening|next|week|month|end|eod|\d+(?:[ap]m|st|nd|rd|th)?
    | care|check|get|go|know|let|look|posted|see|take|touch|try|updated|done|ready
    """
)
_PROGRESSIVE = re.compile(r"(?i)be (?=\w+ing\b)")


def title_of(action: str, subject: str) -> str:
    """The action with its brackets paired, and with the subject if it names nothing, as in "Do that"."""
    title = _trimmed(_with_brackets_paired(_trimmed(_SMILEY.sub("", action))))
    if len(title) > _LONGEST_TITLE:
        title = title[: _LONGEST_TITLE - 1].rsplit(" ", 1)[0] + "…"
    topic = _REPLY_MARKS.sub("", subject.strip())[:_LONGEST_SUBJECT]
    if title.lower() == "do":
        title = "do that"
    if topic and _says_nothing(title):
        title = f"{title} (re: {topic})"
    return title[:1].upper() + title[1:]


def _trimmed(text: str) -> str:
    while True:
        loose_end = _LOOSE_END.search(text, max(0, len(text) - 8))
        if not loose_end:
            return text
        text = text[: loose_end.start()]


def _with_brackets_paired(text: str) -> str:
    """Ends where the aside that holds the promise does, or before one that is left open."""
    opened: list[int] = []
    for bracket in re.finditer(r"\(|(?<!\s\w)\)|(?<=\s\w)\)(?! \w)", text):
        if bracket[0] == "(":
            opened.append(bracket.start())
        elif opened:
            opened.pop()
        else:
            return text[: bracket.start()]
    return text[: opened[0]] if opened and ")" not in text[opened[0] :] else text


def _says_nothing(title: str) -> bool:
    words = re.findall(r"\w+", _PROGRESSIVE.sub("", title))
    return all(_EMPTY_WORD.fullmatch(word) for word in words[1:])
