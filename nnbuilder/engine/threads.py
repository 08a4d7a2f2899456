"""How many cores the matrix products may use."""

import os
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from typing import Any

FEW_PARAMETERS = 30_000
BESIDE_WINDOW = max((os.cpu_count() or 2) // 2, 1)
"""Matrix products that used every core would keep the window waiting for one."""


def threads_for(parameters: int) -> AbstractContextManager[object]:
    """A small network gets one core. Sharing out its products gains nothing, and on a busy machine costs fivefold."""
    return _controller().limit(limits=1, user_api="blas") if parameters <= FEW_PARAMETERS else nullcontext()


def cores() -> int:
    with suppress(AttributeError):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
