"""Contours of values on an even grid. Safe on any thread."""

from functools import lru_cache
from typing import Any

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from nnbuilder.engine.calls import Array

Span = tuple[float, float]


def contours_of(values: Array, across: Span, up: Span) -> Any:
    """`values` is up × across. `contour_generator` would spend far longer on masked arrays than on the contours."""
    return SerialContourGenerator(
        *_grid(across, up, values.shape),
        values,
        ~np.isfinite(values),
        corner_mask=True,
        line_type=LineType.Separate,
        fill_type=FillType.OuterOffset,
        quad_as_tri=False,
        z_interp=ZInterp.Linear,
    )


@lru_cache(maxsize=8)
def _grid(across: Span, up: Span, shape: tuple[int, int]) -> tuple[Array, Array]:
    x, y = np.meshgrid(np.linspace(*across, shape[1]), np.linspace(*up, shape[0]))
    return x, y
