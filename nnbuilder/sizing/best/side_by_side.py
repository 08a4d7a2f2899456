"""Several jobs on two cores. NumPy lets go of the interpreter while it computes, so two threads are enough."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence

from nnbuilder.engine.threads import cores
from nnbuilder.sizing.problem import Work

WAIT_SECONDS = 0.01


def side_by_side(jobs: Sequence[Iterator[float]], costs: Sequence[float]) -> Work[None]:
    """Do the jobs, in their order, on this thread and one more. None may depend on which thread it gets, or when.

    Closing the iterator stops both threads within one item of a job.
    """
    waiting, done = deque(enumerate(jobs)), [0.0] * len(jobs)
    failures: list[BaseException] = []
    stop = threading.Event()

    def items() -> Iterator[None]:
        while True:
            try:
                index, job = waiting.popleft()
            except IndexError:
                return
            for fraction in job:
                done[index] = fraction * costs[index]
                if stop.is_set():
                    return
                yield
            done[index] = costs[index]

    def help_out() -> None:
        try:
            deque(items(), maxlen=0)
        except BaseException as error:
            failures.append(error)
            stop.set()

    helper = threading.Thread(target=help_out, daemon=True)
    if cores() > 1:
        helper.start()
    try:
        for _ in items():
            yield sum(done) / sum(costs)
        while helper.is_alive():
            helper.join(WAIT_SECONDS)
            yield sum(done) / sum(costs)
    finally:
        stop.set()
        if helper.is_alive():
            helper.join()
    if failures:
        raise failures[0]
