"""Which characters must not reach a terminal, stated from Unicode's own tables and not from logtui's list."""

import unicodedata

# Controls, surrogates, and the separators of lines and of paragraphs.
_CATEGORIES = {"Cc", "Cs", "Zl", "Zp"}
# Embeddings, overrides, isolates and marks all change the order in which text is shown.
_BIDIRECTIONAL_CLASSES = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
_DIRECTION_MARKS = "\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}\N{ARABIC LETTER MARK}"


def is_unsafe(character):
    """Whether a terminal would obey the character, and not show it. Only tabs and line feeds may be obeyed."""
    return character not in "\t\n" and (
        unicodedata.category(character) in _CATEGORIES
        or unicodedata.bidirectional(character) in _BIDIRECTIONAL_CLASSES
        or character in _DIRECTION_MARKS
    )


def unsafe_in(output):
    """The set of unsafe characters in some output."""
    return set(filter(is_unsafe, set(output)))
