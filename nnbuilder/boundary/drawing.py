"""A boundary as the user drew it, in the data's own units. Projects save it."""

from msgspec import Struct

Point = tuple[float, float]


class Stroke(Struct, frozen=True):
    corners: tuple[Point, ...]
    closed: bool = False

    @classmethod
    def through(cls, corners: tuple[Point, ...]) -> "Stroke":
        """It is closed if the last corner repeats the first."""
        return cls(corners[:-1], closed=True) if len(corners) > 2 and corners[0] == corners[-1] else cls(corners)


class RegionClass(Struct, frozen=True):
    """The user gave the region around `point` this class."""

    point: Point
    label: str


class Drawing(Struct, frozen=True):
    columns: tuple[str, str]
    strokes: tuple[Stroke, ...] = ()
    choices: tuple[RegionClass, ...] = ()
