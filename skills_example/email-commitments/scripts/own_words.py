"""What the sender wrote: no markup, no quoted or forwarded mail, no signature."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from earlier_mail import LINES_NEEDED, attribution_length, starts_earlier_mail

_LONGEST_HTML = 5_000_000
_LONGEST_MARKER = 300
_INDENT = " " * 4
_WRAPPED_AT = 60
_BLOCKS = {"p", "div", "li", "tr", "table", "ul", "ol", "pre", "hr", "h1", "h2", "h3", "h4", "blockquote"}
_UNSEEN = {"script", "style", "title"}

_SIGNATURE = re.compile(r"(?i)--$|sent from my \w+( \w+){0,3}( \(.*\))?$|get outlook for ")
_LIST_FOOTER = re.compile(
    r"To unsubscribe, e-mail: |To unsubscribe (from this (group|list)|send an email)"
    r"|\S+ mailing list( -- \S+)?$"
    r"|You received this message because you are subscribed to (a topic in )?the Google"
)
_CLOSING = re.compile(r"(?i)((best|kind|warm) )?(regards|wishes)[,.]?$|(best|cheers|sincerely|thanks),$")
_QUOTED = re.compile(r">|\[(?:\.{3}|…|snip)\]$|\.{3}$|<snip>$")
_POSTSCRIPT = re.compile(r"P\.?P?\.?S\b")


def own_words(text: str) -> str:
    """The text without earlier mail, quoted lines and the signature."""
    kept: list[str] = []
    is_signature = False
    lines = list(_new_lines(text))
    for number, line in enumerate(lines):
        is_closing = _CLOSING.match(line) and _is_signed(kept, lines[number + 1 : number + 4])
        if is_closing or _SIGNATURE.match(line) or _LIST_FOOTER.match(line):
            is_signature = True
        elif _POSTSCRIPT.match(line) or line.startswith(">"):
            # Some sign at the top, and then answer between the quoted lines.
            is_signature = False
        kept.append("" if is_signature or _QUOTED.match(line) else line)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).rstrip("_\n").strip()


def _new_lines(text: str) -> Iterator[str]:
    """The lines above any earlier mail that has no marks, less each "On … wrote:"."""
    lines = [line.strip() for line in _with_indented_quote_marked(text.split("\n"))]
    starts = [line[:_LONGEST_MARKER] for line in lines]
    number = 0
    while number < len(lines):
        window = starts[number : number + LINES_NEEDED]
        if starts_earlier_mail(window):
            return
        length = attribution_length(window)
        if not length:
            yield lines[number]
        # Replies may stand between or below lines quoted with ">". An unmarked quote has no end.
        elif not _QUOTED.match(next(filter(None, window[length:]), "")):
            return
        number += length or 1


def _with_indented_quote_marked(lines: list[str]) -> list[str]:
    """Outlook for Mac quotes by indenting all below "On … wrote:", and answers stand at the margin."""
    for number, line in enumerate(lines):
        if line.endswith("wrote:") and attribution_length([line[:_LONGEST_MARKER]]):
            below = lines[number + 1 :]
            first_lines = [line for line in below[:LINES_NEEDED] if line.strip()][:2]
            if not all(line.startswith(_INDENT) for line in first_lines):
                break
            return [*lines[: number + 1], *_marked(below)]
    return lines


def _marked(lines: list[str]) -> Iterator[str]:
    """A line at the margin that follows a long quoted one is the rest of it, wrapped."""
    previous = ""
    for line in lines:
        is_wrapped = previous.startswith(">") and len(previous) > _WRAPPED_AT and line.strip()
        previous = f">{line}" if line.startswith(_INDENT) or is_wrapped else line
        yield previous


def _is_signed(before: list[str], after: list[str]) -> bool:
    """A closing has text above it and a name below. "Thanks," may also open a mail."""
    name = next(filter(None, after), "")
    is_sentence = " " in name and name.split()[-1].islower() and name.endswith((".", "!", "?"))
    return any(before[-9:]) and len(name.split()) <= 3 and not is_sentence


def text_of_html(html: str) -> str:
    """Plain text, with quotes marked as plain mail marks them."""
    reader = _Html()
    # A last tag flushes the text. `close` would too, but takes quadratic time over tags that never end.
    reader.feed(html[:_LONGEST_HTML] + "<br>")
    return "\n".join(" ".join(line.split()) for line in "".join(reader.pieces).split("\n"))


class _Html(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._quotes = 0
        self._is_unseen = False
        self._keeps_lines = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_unseen = tag in _UNSEEN
        self._keeps_lines |= tag == "pre"
        self._quotes += tag == "blockquote"
        self._break_at(tag)

    def handle_endtag(self, tag: str) -> None:
        self._is_unseen = False
        self._keeps_lines &= tag != "pre"
        self._quotes = max(0, self._quotes - (tag == "blockquote"))
        if tag != "br":
            self._break_at(tag)

    def handle_data(self, data: str) -> None:
        if not self._is_unseen:
            self.pieces.append(data.replace("\n", self._line_end() if self._keeps_lines else " "))

    def _line_end(self) -> str:
        return "\n>" if self._quotes else "\n"

    def _break_at(self, tag: str) -> None:
        line_end = self._line_end()
        self.pieces.append(line_end * 2 if tag in _BLOCKS else {"br": line_end, "td": " "}.get(tag, ""))
