"""The shape of a line: what is left without its numbers, addresses and ids, so that similar lines compare equal."""

from logtui.patterns import lazy
from logtui.text.error_codes import ERROR_CODE

_VARYING_BYTES = b"0123456789abcdef "
_VARYING = lazy(
    r"""(?<![\w'"])(?:'[^']{0,300}'|"[^"]{0,300}")(?!\w)"""  # a quoted value
    r"|(?<![\w.~/-])[\w.~-]*+/[\w.~/+@=-]++"  # a path
    r"|\b(?:[a-z]++-)?[A-Za-z_]*+\d\w*+(?:[.:-]\d\w*+)*+"  # a number, or a word with one in it
)
_MAX_MASKED_CHARACTERS = 2000


def coarse_shapes(text: bytes) -> list[bytes]:
    """Each line of a block without digits, hex letters and spaces: unreadable, but very fast to compute."""
    shapes = text.translate(None, _VARYING_BYTES).split(b"\n")
    shapes.pop()  # the empty piece after the last LF
    return shapes


def masked(message: str) -> str:
    """A message with `*` for each number, id, path and quoted value."""
    return " ".join(_VARYING.sub("*", message[:_MAX_MASKED_CHARACTERS]).split())


def masked_except_codes(message: str) -> str:
    """Like `masked`, but with the message's error codes left in, since they tell one failure from another."""
    message = message[:_MAX_MASKED_CHARACTERS]
    pieces, position = [], 0
    for code in ERROR_CODE.finditer(message):
        pieces += [_VARYING.sub("*", message[position : code.start()]), code[0]]
        position = code.end()
    pieces.append(_VARYING.sub("*", message[position:]))
    return " ".join("".join(pieces).split())
