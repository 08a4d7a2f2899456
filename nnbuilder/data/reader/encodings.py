"""Which encoding a file's bytes are in."""

import locale
import re

from nnbuilder.data.cells import quoted
from nnbuilder.errors import Refusal, Remedy

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-8-sig": "UTF-8 with a byte-order mark",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "mac_roman": "Mac Roman",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
}
MOST_WORDS = 2_000
_UNICODE = ("utf-8", "utf-8-sig", "utf-16")
_CANDIDATES = tuple(name for name in ENCODINGS if name != "mac_roman")
_UNASKED = (*_UNICODE, "cp1252", "cp1254", "cp932", "cp949", "gb18030", "big5hkscs")
"""The other code pages would take a lone £ or é for one of their letters."""
_BETWEEN_WORDS = bytes.maketrans(b',;"', b"   ")
_LETTER = r"[^\W\d_¹²³¼½¾ªºµ]"
# Control characters; a sign, a capital or another script amid letters; four accents in a row; Turkish ş read as þ.
_NO_TEXT = re.compile(
    rf"[\x80-\x9f\ue000-\uf8ff\ufffd]|{_LETTER}[¡-¬¯¶¹³¼-¿‚ƒ„†‡ˆ‰]{_LETTER}|[a-z][\u0370-\u06ff\u3400-\u9fff]+[a-z]"
    r"|[\xa1-\u02ff]{4}|[‚ƒ][^\x00-\x7f]|[a-z][À-ÖŸ]|[a-z]þ\b"
)


def encoding_of(some: bytes) -> str | None:
    """None if the bytes are no text. Asks if they are plainly not text in the encoding that was found."""
    if some.isascii() and b"\0" not in some:
        return "utf-8"
    import chardet

    if b"\0" not in some:
        # Numbers and repeats would drown the few words that tell.
        words = dict.fromkeys(some.translate(_BETWEEN_WORDS).split())
        some = b" ".join([word for word in words if not word.isascii()][:MOST_WORDS]) + b" \n\n\n"
        as_unicode = some.decode("utf-8", "replace")
        if 0 < 4 * as_unicode.count("\ufffd") <= len(re.findall("[^\x00-\x7f\ufffd]", as_unicode)):
            return "utf-8"  # With a few faulty bytes, whose line will be named.
    found = chardet.detect_all(some, ignore_threshold=True, include_encodings=_CANDIDATES, compat_names=False)
    fit = {each["encoding"]: each["confidence"] for each in found if each["encoding"]}
    encoding = next((name for name in fit if name in (*_UNASKED, locale.getencoding().lower())), next(iter(fit), None))
    if encoding and encoding not in _UNICODE:
        garbled = _garbled(some, encoding)
        # A letter or two fit any alphabet.
        if garbled or (len(some) > 10 and max(fit.values()) > max(0.04, 3 * fit[encoding])):
            raise _which_encoding(some, (garbled or some.split())[0], encoding, list(fit))
    return encoding


def _garbled(some: bytes, encoding: str) -> list[bytes]:
    """The words that are no text in this encoding. Among many words, an odd one proves nothing."""
    words = some.split()
    garbled = [word for word in words if _NO_TEXT.search(word.decode(encoding, "replace"))]
    return garbled if 10 * len(garbled) >= len(words) else []


def _which_encoding(some: bytes, word: bytes, found: str, ranked: list[str]) -> Refusal:
    def remedy(name: str) -> Remedy:
        return Remedy(f"Read it as {quoted(word.decode(name, 'replace'))} ({ENCODINGS[name]})", {"encoding": name})

    pages = (name for name in dict.fromkeys([*ranked, *_CANDIDATES]) if name not in _UNICODE)
    fitting = [name for name in pages if name == found or not _garbled(some, name)]
    return Refusal(
        f"The file does not say which encoding it is in. As {found} it has words such as "
        f"{quoted(word.decode(found, 'replace'))}, so name the right one, or save it again as UTF-8.",
        *map(remedy, dict.fromkeys([*fitting[:3], found])),
    )
