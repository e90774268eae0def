"""What the sender wrote: no markup, no quoted or forwarded mail, no signature."""

import re
from html.parser import HTMLParser

_LONGEST_HTML = 5_000_000
_LONGEST_MARKER = 300
_BLOCKS = {"p", "div", "li", "tr", "table", "ul", "ol", "pre", "hr", "h1", "h2", "h3", "h4", "blockquote"}
_UNSEEN = {"script", "style", "title"}

_ATTRIBUTION = re.compile(r"(On|Am|Le|El|Op|Il) .*\d.*\b(wrote|schrieb|écrit|escribió|schreef|scritto)\b.*:$")
_SHORT_ATTRIBUTION = re.compile(r"(On .*|.*@.*) (wrote|writes):$")
_EARLIER_MAIL = re.compile(r"(?i)-+ ?(original|forwarded) message ?-+$|begin forwarded message:$")
_OUTLOOK_BLOCK = re.compile(r"\*?(From|Von|De) ?:.*\n\*?(Sent|Date|To|Subject|Gesendet|Envoyé|Enviado) ?:")
_SIGNATURE = re.compile(r"(?i)--$|sent from my \w+( \w+)?$|get outlook for ")
_CLOSING = re.compile(r"(?i)((best|kind|warm) )?(regards|wishes)[,.]?$|(best|cheers|sincerely|thanks),$")
_POSTSCRIPT = re.compile(r"P\.?P?\.?S\b")


def own_words(text: str) -> str:
    lines = [line.strip() for line in text.split("\n")]
    kept: list[str] = []
    is_signature, number = False, 0
    while number < len(lines):
        line, window = lines[number], [line[:_LONGEST_MARKER] for line in lines[number : number + 2]]
        if _EARLIER_MAIL.match(window[0]) or _OUTLOOK_BLOCK.match("\n".join(window)):
            break
        if length := _attribution_length(window):
            number += length
            # Replies may stand between or below lines quoted with ">". An unmarked quote has no end.
            if not next(filter(None, lines[number : number + 9]), "").startswith(">"):
                break
            continue
        if _SIGNATURE.match(line) or (
            _CLOSING.match(line) and _is_signed(kept, lines[number + 1 : number + 4])
        ):
            is_signature = True
        elif _POSTSCRIPT.match(line):
            is_signature = False
        kept.append("" if is_signature or line.startswith(">") else line)
        number += 1
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).rstrip("_\n").strip()


def _attribution_length(window: list[str]) -> int:
    """How many lines "On … wrote:" takes here: mailers wrap a long one."""

    def is_one(text: str) -> bool:
        return bool(_ATTRIBUTION.match(text) or _SHORT_ATTRIBUTION.match(text))

    if is_one(window[0]):
        return 1
    return 2 if window[0] and not window[-1].startswith("On ") and _ATTRIBUTION.match(" ".join(window)) else 0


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

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_unseen = tag in _UNSEEN
        self._quotes += tag == "blockquote"
        self._break_at(tag)

    def handle_endtag(self, tag: str) -> None:
        self._is_unseen = False
        self._quotes = max(0, self._quotes - (tag == "blockquote"))
        if tag != "br":
            self._break_at(tag)

    def handle_data(self, data: str) -> None:
        if not self._is_unseen:
            self.pieces.append(data.replace("\n", " "))

    def _break_at(self, tag: str) -> None:
        line_end = "\n>" if self._quotes else "\n"
        self.pieces.append(line_end * 2 if tag in _BLOCKS else {"br": line_end, "td": " "}.get(tag, ""))
