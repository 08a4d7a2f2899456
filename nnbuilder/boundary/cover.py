"""Covering some cells, and none of the others, with few ANDs of the lines' sides.

A set of cells is an integer with a bit for each. Side 2i is the positive side of line i, and side 2i + 1 the other.
Patterns of sides that no cell has are free: an AND may hold them or not.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import combinations
from operator import and_
from typing import NamedTuple

import numpy as np

from nnbuilder.engine.calls import Array
from nnbuilder.errors import Progress

Term = tuple[int, ...]
"""The sides that one AND asks for."""

Merit = Callable[[int, int, Array, Array], Array]
"""How good a side is, from the wanted and the unwanted cells that an AND holds before and after taking it."""

MERITS: tuple[Merit, ...] = (
    lambda good, bad, new_good, new_bad: new_good * np.log(new_good * (good + bad) / (good * (new_good + new_bad))),
    lambda good, bad, new_good, new_bad: (bad - new_bad) / (good - new_good + 0.5),
)
MOST_SEEDS = 8
SEED_BUDGET = 200_000
"""Cells × lines × seeds. Larger drawings try fewer starting cells for each AND."""


class ClassTerm(NamedTuple):
    code: int
    term: Term
    depth: int = 0
    """Where pieces overlap, the deepest counts."""


class CellSets:
    def __init__(self, patterns: Array, progress: Progress) -> None:
        """`patterns` is cells × lines, and true on a line's positive side."""
        self._all = (1 << len(patterns)) - 1
        self._sides = [side for column in patterns.T for side in (_bits(column), _bits(~column))]
        self._patterns = patterns
        self._words = np.stack([self._as_words(cells) for cells in self._sides])
        self._seeds = int(np.clip(SEED_BUDGET // patterns.size, 2, MOST_SEEDS))
        self._progress = progress

    def single(self, wanted: Array) -> Term | None:
        """The one AND that does it, if there is one."""
        return self._around(_bits(wanted), _bits(~wanted))

    def cover(self, wanted: Array, give_up: int | None = None) -> list[Term] | None:
        """None if it looks like needing more than `give_up` ANDs."""
        good, bad = _bits(wanted), _bits(~wanted)
        terms: list[Term] = []
        left = good
        while left:
            self._progress(1 - left.bit_count() / good.bit_count())
            if give_up is not None and len(terms) > 2 * give_up:
                return None
            terms.append(self._around(left, bad) or self._best(left, bad))
            left &= ~self._held(terms[-1])
        apart: set[tuple[Term, Term]] = set()
        while fewer := self._fewer(terms, good, bad, apart):
            terms = fewer
        return sorted(terms)

    def _held(self, sides: Iterable[int]) -> int:
        return reduce(and_, (self._sides[side] for side in sides), self._all)

    def _around(self, cells: int, bad: int) -> Term | None:
        sides = [side for side, held in enumerate(self._sides) if held & cells == cells]
        return None if self._held(sides) & bad else self._widened(sides, bad)

    def _widened(self, sides: list[int], bad: int) -> Term:
        """Drop the sides that keep out nothing which the others let in."""
        sides = sorted(sides, key=lambda side: self._sides[side].bit_count())
        after = [bad]
        for side in reversed(sides):
            after.append(after[-1] & self._sides[side])
        kept, held = [], self._all
        for side, let_in in zip(sides, after[-2::-1], strict=True):
            if held & let_in:
                kept.append(side)
                held &= self._sides[side]
        return tuple(sorted(kept))

    def _best(self, left: int, bad: int) -> Term:
        cells = np.flatnonzero(np.frombuffer(f"{left:b}"[::-1].encode(), np.uint8) == ord("1"))
        seeds = np.unique(cells[np.linspace(0, len(cells) - 1, self._seeds).astype(int)]).tolist()
        terms = [self._grown(seed, left, bad, merit) for seed in seeds for merit in MERITS]
        return max(terms, key=lambda term: ((self._held(term) & left).bit_count(), -len(term)))

    def _grown(self, seed: int, left: int, bad: int, merit: Merit) -> Term:
        """Take sides of the seed cell, one at a time, until no unwanted cell is held."""
        sides = 2 * np.arange(self._patterns.shape[1]) + ~self._patterns[seed]
        words, held, taken = self._words[sides], np.stack([self._as_words(left), self._as_words(bad)]), []
        before = left.bit_count(), bad.bit_count()
        while before[1]:
            alive = held.any(0)
            words, held = words.compress(alive, 1), held.compress(alive, 1)
            new_good, new_bad = np.bitwise_count(held[:, None] & words).sum(2, np.int64)
            best = np.where(new_bad < before[1], merit(*before, new_good, new_bad), -np.inf).argmax()
            taken.append(int(sides[best]))
            held &= words[best]
            before = int(new_good[best]), int(new_bad[best])
        return self._widened(taken, bad)

    def _as_words(self, cells: int) -> Array:
        """NumPy counts bits several times as fast as Python does."""
        return np.frombuffer(cells.to_bytes(8 * -(-len(self._patterns) // 64), "little"), np.uint64)

    def _fewer(self, terms: list[Term], good: int, bad: int, apart: set[tuple[Term, Term]]) -> list[Term] | None:
        """One AND less: without one that the others make needless, or with one in place of two.

        `apart` gathers the pairs that have been tried in vain.
        """
        self._progress(1)
        held = [self._held(term) & good for term in terms]
        once = twice = thrice = 0
        for cells in held:
            once, twice, thrice = once | cells, twice | once & cells, thrice | twice & cells
        own = [cells & ~twice for cells in held]
        if 0 in own:
            return terms[: own.index(0)] + terms[own.index(0) + 1 :]
        shared = [{side for side, holds in enumerate(self._sides) if holds & cells == cells} for cells in own]
        for one, other in combinations(range(len(terms)), 2):
            if (pair := (terms[one], terms[other])) in apart or self._held(shared[one] & shared[other]) & bad:
                apart.add(pair)
                continue
            if merged := self._around(own[one] | own[other] | held[one] & held[other] & ~thrice, bad):
                return [merged, *(term for index, term in enumerate(terms) if index not in (one, other))]
        return None


def fewest_terms(patterns: Array, codes: Array, depths: Array, progress: Progress) -> tuple[list[ClassTerm], int]:
    """The ANDs, and the class of whatever they leave. `depths` says how many loops lie around each cell.

    A ring takes many thin ANDs side by side, but only one if what is inside it may be laid over it.
    """
    flat = _side_by_side(patterns, codes, progress)
    if depths.max() + (np.ptp(codes[depths == 0]) > 0) < 2:  # Loops on a plain ground hide nothing.
        return flat
    pieces, rest = _side_by_side(patterns[depths == 0], codes[depths == 0], progress)
    for depth in range(1, depths.max() + 1):
        for code in np.unique(codes[depths == depth]).tolist():
            counts = np.where(codes == code, depths == depth, depths <= depth)
            terms = CellSets(patterns[counts], progress).cover(codes[counts] == code)
            pieces += [ClassTerm(code, term, depth) for term in terms or ()]
    return (pieces, rest) if len(pieces) < len(flat[0]) else flat


def _side_by_side(patterns: Array, codes: Array, progress: Progress) -> tuple[list[ClassTerm], int]:
    """The ANDs of every class but the costliest, and that class: it is whatever the others leave."""
    if not np.ptp(codes):
        return [], int(codes[0])
    cells = CellSets(patterns, progress)
    # Classes with few cells tend to be cheap, and once their cost is known the last need not be worked out.
    present = sorted(np.unique(codes).tolist(), key=lambda code: np.count_nonzero(codes == code))
    covers = {code: [term] for code in present if (term := cells.single(codes == code))}
    for code in (code for code in present if code not in covers):
        costliest = max(map(len, covers.values())) if len(covers) == len(present) - 1 else None
        terms = None if costliest == 1 else cells.cover(codes == code, costliest)
        if terms is None:
            rest = code
            break
        covers[code] = terms
    else:
        rest = max(covers, key=lambda code: (len(covers[code]), sum(map(len, covers[code])), -code))
    return [ClassTerm(code, term) for code in sorted(covers) if code != rest for term in covers[code]], rest


def _bits(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
