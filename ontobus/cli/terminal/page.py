"""A page of headed sections, shortened to about a screen, that ends with the next step."""

import shutil
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from ontobus.cli.output import inert, one_line
from ontobus.support.wording import some

BAD, DOUBTFUL, GOOD, NOTE, FAINT, NAME = "red", "yellow", "green", "blue", "dim", "cyan"

_LEAST_HEIGHT = 23
"""A standard terminal, less a line for the prompt. In fewer, there would be room for headings alone."""
_URGENT_ROWS = 3
_LEAST_WIDTH = 10
_LEAST_WIDTH_FOR_COLUMNS = 50

Part = str | tuple[str, str] | Text
"""A piece of a line: plain, with a style, or already put together."""


def text(*parts: Part) -> Text:
    """Join the parts. They are never read as markup, and control characters in them are spelled out."""
    joined = Text()
    for part in parts:
        if isinstance(part, Text):
            joined.append_text(part)
        elif isinstance(part, str):
            joined.append(_harmless(part))
        else:
            joined.append(_harmless(part[0]), part[1])
    return joined


def _harmless(words: str) -> str:
    return inert(one_line(words)).replace("\t", "\\t")


def heading(title: str, colour: str = "", remark: str = "") -> Text:
    return text((title, f"bold {colour}"), (f"  {remark}" if remark else "", FAINT))


def with_commands(sentence: str) -> Text:
    """Return a sentence with what stands between backticks in bold."""
    line = text(sentence)
    line.highlight_regex("`[^`]+`", "bold")
    return line


class Row(NamedTuple):
    """One item of a section. Its label, if any, stands in a column of its own."""

    label: str
    body: Text


class Section(NamedTuple):
    """A heading, and its rows with the worst first."""

    heading: Text
    rows: Sequence[Row]
    most: int = 5
    """How many rows to show at most, if the whole page doesn't fit."""
    is_urgent: bool = False
    """Whether it gets its first few rows before the others get any."""


class Page:
    """Collects sections, and prints as much of them as fits or, with `show_all`, everything."""

    def __init__(self, *, show_all: bool) -> None:
        self.show_all = show_all
        self._sections: list[Section] = []
        self._is_shortened = False
        size = shutil.get_terminal_size()
        self._width = max(size.columns, _LEAST_WIDTH)
        self._height = max(size.lines - 1, _LEAST_HEIGHT)
        # Unless it is given both, rich takes a dumb terminal to be 80 columns wide.
        self._console = Console(width=self._width, height=self._height)

    def add(self, title: Text, rows: Iterable[Row], most: int = 5, *, is_urgent: bool = False) -> None:
        """Add a section, unless it has no rows."""
        if listed := list(rows):
            self._sections.append(Section(title, listed, most, is_urgent))

    def add_sentence(self, sentence: Text) -> None:
        self._sections.append(Section(sentence, []))

    def names(self, names: Sequence[str], most: int = 3) -> str:
        """Return the first few names and how many more there are or, with `show_all`, every one."""
        if self.show_all or len(names) <= most + 1:
            return ", ".join(names)
        self._is_shortened = True
        return some(names, most)

    def with_gloss(self, title: Text, gloss: str) -> Text:
        """Return a heading with an explanation after it, if the line has room for that."""
        glossed = text(title, (f"  {gloss}", FAINT))
        return glossed if glossed.cell_len <= self._width else title

    def is_detailed(self, count: int) -> bool:
        """Whether so many skills can each have a section. If not, the page will say that there is more."""
        if self.show_all or count <= 4:
            return True
        self._is_shortened = True
        return False

    def print(self, *closing: Text, next_step: str = "") -> None:
        """Print the sections, then the closing lines, and last the next step."""
        ending = [line for one in closing if one for line in self._wrapped(one)]
        last = []
        if next_step:
            last = self._wrapped(text(("Next: ", "bold"), with_commands(next_step)), hanging=6)
        note = self._wrapped(text(("Shortened to fit; --all shows everything.", FAINT)))
        lines = self._fitted(self._height - len([Text(), *ending, *note, *last]))
        if self._is_shortened:
            ending += note
        self._console.print(Text("\n").join([*lines, *ending, *last]), soft_wrap=True)

    def _fitted(self, room: int) -> list[Text]:
        """Return all the sections' lines if they fit, and otherwise each one's first rows."""
        counts = [len(section.rows) for section in self._sections]
        if self.show_all or sum(counts) <= room:
            lines = self._lines(counts)
            if self.show_all or len(lines) <= room:
                return lines
        shares = self._shares(room)
        self._is_shortened |= shares != counts
        return self._lines(shares)

    def _shares(self, room: int) -> list[int]:
        """Deal out rows in rounds, to the worst section first. That one gets a row however long it is."""
        shares = [int(place == 0) for place in range(len(self._sections))]
        heights = [len(self._section_lines(*pair)) for pair in zip(self._sections, shares, strict=True)]
        places = range(len(self._sections))
        urgent = [place for place in places if self._sections[place].is_urgent]
        turns = [*product(range(1, _URGENT_ROWS + 1), urgent), *product(range(1, room), places)]
        for count, place in turns:
            section = self._sections[place]
            is_its_turn = shares[place] == count - 1 and all(shares[:place])
            if is_its_turn and count <= min(section.most, len(section.rows)):
                height = len(self._section_lines(section, count))
                if sum(heights) - heights[place] + height <= room:
                    shares[place], heights[place] = count, height
        return shares

    def _lines(self, counts: list[int]) -> list[Text]:
        lines: list[Text] = []
        for section, count in zip(self._sections, counts, strict=True):
            if count and lines and lines[-1]:
                lines.append(Text())
            lines += self._section_lines(section, count)
        return [*lines, Text()] if lines and lines[-1] else lines

    def _section_lines(self, section: Section, count: int) -> list[Text]:
        lines = self._wrapped(section.heading, hanging=4)
        if not count:
            return lines
        rows = section.rows[:count]
        column = self._label_width(rows)
        for row in rows:
            lines += self._row_lines(row, column)
        if count < len(section.rows):
            lines += self._wrapped(text((f"and {len(section.rows) - count:,} more", FAINT)), indent=2)
        return [*lines, Text()]

    def _label_width(self, rows: Sequence[Row]) -> int:
        """That of the longest label which leaves most of the line to the rest."""
        if self._width < _LEAST_WIDTH_FOR_COLUMNS:
            return 0
        widths = (text(row.label).cell_len for row in rows)
        return max((width for width in widths if width <= self._width * 0.36), default=0)

    def _row_lines(self, row: Row, column: int) -> list[Text]:
        if not row.label:
            first, *rest = self._wrapped(row.body, indent=4)
            return [text(("  - ", FAINT), first[4:]), *rest]
        label = text((row.label, NAME))
        body = self._wrapped(row.body, indent=column + 4) if row.body else []
        if label.cell_len > column or not body:
            return [*self._wrapped(label, indent=2), *body]
        return [text("  ", label, body[0][2 + label.cell_len :]), *body[1:]]

    def _wrapped(self, whole: Text, indent: int = 0, hanging: int = 0) -> list[Text]:
        """Break a text at its spaces. Lines after the first are indented by `hanging` more."""
        lines = [whole.copy()]
        if whole.cell_len > self._width - indent:
            first, *_ = whole.wrap(self._console, self._width - indent, overflow="fold")
            rest = whole[len(whole) - len(whole.plain[len(first) :].lstrip()) :]
            lines = [first, *rest.wrap(self._console, self._width - indent - hanging, overflow="fold")]
        for place, line in enumerate(lines):
            line.rstrip()
            line.pad_left(indent + hanging * bool(place))
        return lines
