"""Two lists of calls on two cores. NumPy lets go of the interpreter while it computes, so threads are enough."""

import threading
from collections.abc import Sequence
from functools import partial
from queue import SimpleQueue

import numpy as np

from nnbuilder.engine.calls import Call, run
from nnbuilder.engine.threads import threads_for


class Lanes:
    """The calls fix which lane does what, so the result does not depend on how the threads are scheduled."""

    def __init__(self) -> None:
        self._arrivals = SimpleQueue[None](), SimpleQueue[None]()

    def meeting(self, lane: int) -> list[Call]:
        """Calls that hold this lane until the other has come to its meeting too."""
        return [partial(self._arrivals[1 - lane].put, None), self._arrivals[lane].get]

    def run(self, first: Sequence[Call], second: Sequence[Call]) -> None:
        """The second thread lives no longer than this call."""
        failures: list[BaseException] = []

        def drive(lane: int, calls: Sequence[Call]) -> None:
            try:
                with np.errstate(all="ignore"):
                    run(calls)
            except BaseException as error:
                failures.append(error)
                run([self.meeting(lane)[0]] * len(calls))  # Or the other lane would wait for ever.

        with threads_for(0):
            helper = threading.Thread(target=drive, args=(1, second), daemon=True)
            helper.start()
            drive(0, first)
            helper.join()
        if failures:
            raise failures[0]
