"""Showing users' text without letting it act."""


def printable(text: str) -> str:
    """Text in which escapes, other control characters and a file name's stray bytes are spelled out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
