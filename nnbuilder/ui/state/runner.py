"""Work off the GUI thread. This is the only place that starts threads."""

import threading
from collections.abc import Callable
from time import thread_time
from typing import Any

from PySide6.QtCore import QMetaMethod, QObject, Qt, Signal

from nnbuilder.errors import Cancelled, Refusal

IDLE_SECONDS = 1.0


class Job:
    """What running work is handed. It is a `Progress`: calling it raises `Cancelled` once the work is unwanted."""

    def __init__(self, work: "Work", post: Callable[["Job", str, Any], None]) -> None:
        self.work = work
        self.fraction = 0.0
        self.cancelled = threading.Event()
        self.is_delivered = False
        self._post = post

    def __call__(self, fraction: float) -> None:
        self.fraction = fraction
        if self.cancelled.is_set():
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        if self.cancelled.wait(seconds):
            raise Cancelled

    def publish(self, value: object) -> None:
        """Hand over a result so far, which must not change afterwards. Only the newest is sure to arrive."""
        self._post(self, "published", value)


Work = Callable[[Job], object]


class Runner(QObject):
    """Does one piece of work at a time on a thread, and emits its signals on the GUI thread.

    The work must touch no widget. Nothing arrives from work that was cancelled or replaced. Every runner that
    descends from the window is stopped and waited for when the window closes.
    """

    published = Signal(object)
    finished = Signal(object)
    failed = Signal()
    refused = Signal(object)
    """Follows `failed` if the error is a `Refusal`. Any other error is raised on the GUI thread."""
    _posted = Signal()

    def __init__(self, parent: QObject, rest: float = 0.0) -> None:
        """Between refreshes it rests for `rest` times the last one's processor time, and at least `least_rest` s."""
        super().__init__(parent)
        self._rest, self.least_rest = rest, 0.0
        self._lock = threading.Condition()
        self._thread: threading.Thread | None = None
        self._waiting: Job | None = None
        self._running: Job | None = None
        self._mail: dict[str, tuple[Job, Any]] = {}
        self._delivering: dict[str, tuple[Job, Any]] = {}
        self._is_closed = False
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        with self._lock:
            jobs = [job for job in self._jobs() if job and not job.cancelled.is_set()]
            return any(not job.is_delivered for job in jobs)

    @property
    def fraction(self) -> float:
        return running.fraction if (running := self._running) else 0.0

    def start(self, work: Work) -> None:
        """Do this instead of whatever is under way."""
        self.cancel()
        self.refresh(work)

    def refresh(self, work: Work) -> None:
        """Do this after what is under way, unless something newer is asked for by then."""
        with self._lock:
            if self._is_closed:
                return
            self._waiting = Job(work, self._post)
            self._lock.notify()
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name="nnbuilder worker", daemon=True)
                self._thread.start()

    def cancel(self) -> None:
        with self._lock:
            for job in self._jobs():
                if job:
                    job.cancelled.set()
            self._waiting = None

    def close(self) -> None:
        with self._lock:
            self._is_closed, thread = True, self._thread
            self.cancel()
            self._lock.notify()
        if thread:
            thread.join()

    def _jobs(self) -> list[Job | None]:
        return [self._waiting, self._running, *(job for job, _ in (*self._mail.values(), *self._delivering.values()))]

    def _serve(self) -> None:
        while job := self._next():
            started = thread_time()
            try:
                self._post(job, "finished", job.work(job))
            except Cancelled:
                continue
            except Exception as error:
                self._post(job, "failed", error)
            if self._rest:
                job.cancelled.wait(max(self._rest * (thread_time() - started), self.least_rest))

    def _next(self) -> Job | None:
        with self._lock:
            self._running = None
            self._lock.wait_for(lambda: self._waiting or self._is_closed, IDLE_SECONDS)
            self._running, self._waiting = self._waiting, None
            if self._running is None:
                self._thread = None
            return self._running

    def _post(self, job: Job, signal: str, value: Any) -> None:
        with self._lock:
            if job.cancelled.is_set():
                return
            was_empty = not self._mail
            self._mail[signal] = job, value
        if was_empty:
            self._posted.emit()

    def _deliver(self) -> None:
        with self._lock:
            self._delivering, self._mail = self._mail, {}
        for signal, (job, value) in self._delivering.items():
            if job.cancelled.is_set():
                continue
            job.is_delivered = signal != "published"
            if signal != "failed":
                getattr(self, signal).emit(value)
                continue
            self.failed.emit()
            if not (isinstance(value, Refusal) and self.isSignalConnected(QMetaMethod.fromSignal(self.refused))):
                raise value
            self.refused.emit(value)
        self._delivering = {}
