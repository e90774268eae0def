"""How the bytes of a log or a memory file are read.

They are stored data that other programs may have written, and event ids are hashes of their text. So no line
is refused for its encoding, and this reading never changes.
"""

import codecs


def wide_encoding(start: bytes) -> str | None:
    """Return the UTF-16 or UTF-32 codec that a file's first bytes call for, if any."""
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    zeros = [byte == 0 for byte in start[:4]]
    if zeros == [False, True, False, True]:
        return "utf-16-le"
    return "utf-16-be" if zeros == [True, False, True, False] else None


def line_text(line: bytes) -> str:
    """Return a stored line as UTF-8, or else as Windows-1252."""
    try:
        return line.decode()
    except UnicodeDecodeError:
        try:
            return line.decode("cp1252")
        except UnicodeDecodeError:
            return line.decode("latin-1")


def stored_text(content: bytes) -> str:
    """Return a whole file's text. Each line is read by itself, since each may have had another writer."""
    if encoding := wide_encoding(content):
        return content.decode(encoding, "replace")
    return "".join(map(line_text, content.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)))
