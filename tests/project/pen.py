"""Digits as a person draws them with a mouse: strokes on a unit square, across and down."""

import numpy as np


def arc(x, y, across, down, start, end):
    """Degrees run anticlockwise from three o'clock."""
    angles = np.radians(np.linspace(start, end, 24))
    return list(zip(x + across * np.cos(angles), y - down * np.sin(angles), strict=True))


# fmt: off
DIGITS = [
    ("0", [arc(0.5, 0.5, 0.27, 0.4, 90, 450)]),
    ("1", [[(0.5, 0.1), (0.5, 0.9)]]),
    ("1", [[(0.38, 0.28), (0.54, 0.1), (0.52, 0.9)]]),
    ("2", [[*arc(0.48, 0.3, 0.22, 0.2, 160, -30), (0.25, 0.9), (0.78, 0.9)]]),
    ("3", [[*arc(0.47, 0.29, 0.22, 0.19, 150, -90), *arc(0.47, 0.69, 0.25, 0.21, 90, -150)]]),
    ("4", [[(0.6, 0.1), (0.2, 0.65), (0.8, 0.65)], [(0.62, 0.1), (0.62, 0.9)]]),
    ("4", [[(0.35, 0.1), (0.24, 0.58), (0.78, 0.58)], [(0.65, 0.2), (0.6, 0.9)]]),
    ("5", [[(0.74, 0.1), (0.32, 0.1), (0.29, 0.47), *arc(0.48, 0.66, 0.25, 0.24, 125, -145)]]),
    ("6", [[*arc(0.66, 0.62, 0.4, 0.52, 92, 185), *arc(0.5, 0.7, 0.24, 0.2, 180, 530)]]),
    ("7", [[(0.24, 0.1), (0.76, 0.1), (0.42, 0.9)]]),
    ("7", [[(0.24, 0.1), (0.72, 0.1), (0.42, 0.9)], [(0.35, 0.5), (0.78, 0.5)]]),
    ("8", [arc(0.5, 0.28, 0.2, 0.18, -90, 270), arc(0.5, 0.68, 0.24, 0.22, 90, 450)]),
    ("9", [[*arc(0.49, 0.3, 0.22, 0.2, 0, 360), *arc(0.45, 0.6, 0.27, 0.3, 10, -125)]]),
    ("9", [[*arc(0.49, 0.3, 0.22, 0.2, 20, 380), (0.68, 0.9)]]),
]
# fmt: on


def scrawled(strokes, rng):
    """The same figure in another hand: slanted, warped, of another size and somewhere else."""
    shape = np.array([[rng.uniform(0.8, 1.25), 0], [rng.normal(-0.05, 0.1), 1]]) * rng.uniform(0.3, 1)
    phases, place = rng.uniform(0, 6, 2), rng.uniform(-0.2, 0.2, 2)
    points = [np.array(stroke) for stroke in strokes]
    return [(each + 0.025 * np.sin(6 * each[:, ::-1] + phases)) @ shape + place for each in points]
