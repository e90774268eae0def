"""Text that Unicode can spell in several ways: `ë` is one character in NFC, and two in NFD."""

from unicodedata import normalize


def composed(text: str) -> str:
    """The text in NFC, the spelling in which values are compared."""
    return normalize("NFC", text)


def spellings(text: str) -> list[str]:
    """The text as given, in NFC and in NFD, without repeats."""
    if text.isascii():
        return [text]
    return list(dict.fromkeys([text, composed(text), normalize("NFD", text)]))


def kind_of(type_name: str) -> str:
    """The form in which type names are compared: without regard to case, or to how accents are encoded."""
    if type_name.isascii():
        return type_name.lower()
    return composed(normalize("NFD", type_name).casefold())
