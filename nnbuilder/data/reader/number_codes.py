"""Digits that are no amounts: postcodes, codes with leading zeros, and versions such as 3.10."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from nnbuilder.data import cells
from nnbuilder.data.ids import name_words
from nnbuilder.data.table import Kind

FEW_VALUES = 20
_POSTCODE = re.compile(r"(.* )?(zip|zip ?code|post ?code|postal ?code|plz|postleitzahl|code postal|pin ?code)( \d)?")
_CLOCK_NAME = re.compile(r"time|hour|date|hhmm")


def may_be_codes(name: str, numbers: Collection[str]) -> bool:
    """Whether some of a column's numbers are written so that their spelling may matter."""
    return _are_postcodes(name, numbers) or _are_padded(name, numbers) or _are_versions(numbers)


def may_hide_zeros(head: Collection[str], values: NDArray[np.float64]) -> bool:
    """Whether a column whose first numbers all have the same many digits has shorter ones further down."""
    width, *others = set(map(len, head)) or [0]
    if others or not 4 <= width <= 15 or not all(number.isdigit() for number in head):
        return False
    return bool(np.any((values < 10 ** (width - 1)) & (values >= 10 ** (width - 3))))


def kind_of_numbers(name: str, numbers: Collection[str], distinct: int, rows: int, most_categories: int) -> Kind:
    """The kind of a column that has `distinct` spellings, of which these numbers are some."""
    is_category = distinct <= min(most_categories, max(FEW_VALUES, rows / 2))
    if _are_postcodes(name, numbers):
        return "category" if is_category else "text"
    if _are_padded(name, numbers):
        # Many short ones, such as a bearing of 090, are amounts that were lined up.
        if max(map(len, numbers)) < 5 and distinct > FEW_VALUES:
            return "number"
        return "category" if is_category and not distinct == rows > 4 else "text"
    return "category" if _are_versions(numbers) and 3 * distinct <= rows else "number"


def odd_spellings(spellings: Collection[str], mark: str) -> tuple[str, ...]:
    """Those of a few numbers that would not be written back alike, such as 01 and 3.10. But 1.0 is just 1.

    Where the same number is written plainly too, that spelling comes first.
    """
    if len(spellings) > 2 * FEW_VALUES:
        return ()
    odd = {text for text in spellings if re.fullmatch(rf"0[0-9]+|-?[0-9]+[{mark}][0-9]*[1-9]0+", text)}
    plain = {cells.number_text(cells.read_number(text, mark)).replace(".", mark) for text in odd}
    return (*sorted(plain.intersection(spellings) - odd), *sorted(odd))


def _are_postcodes(name: str, numbers: Collection[str]) -> bool:
    is_named = bool(numbers) and _POSTCODE.fullmatch(name_words(name)) is not None
    return is_named and all(re.fullmatch(r"[0-9 ]{3,9}(\.0)?", number) for number in numbers)


def _are_padded(name: str, numbers: Collection[str]) -> bool:
    """Two digits, as in a day or a month written 01, are no sign."""
    is_padded = any(len(number) > 2 and number[0] == "0" and number.isdigit() for number in numbers)
    return is_padded and all(number.isdigit() for number in numbers) and not _CLOCK_NAME.search(name.lower())


def _are_versions(numbers: Collection[str]) -> bool:
    """Nothing that writes amounts gives both 3.9 and 3.10."""
    if len(numbers) > FEW_VALUES or not all(cells.is_plain_number(number) and "." in number for number in numbers):
        return False
    parts = [number.split(".") for number in numbers]
    tenths = {whole for whole, rest in parts if rest in ("10", "20")}
    return any(whole in tenths and len(rest) == 1 and rest != "0" for whole, rest in parts)
