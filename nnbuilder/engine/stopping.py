"""When a run has stopped improving."""

import math

LEAST_EPOCHS = 8
LEAST_STEPS = 1_200
MOST_EPOCHS = 5_000
RELATIVE_GAIN = 0.005
ABSOLUTE_GAIN = 0.001
"""Separable data lets the loss creep toward zero for ever, so a gain must also be large on the loss's own scale."""


class Patience:
    """Follows a validation loss from epoch to epoch."""

    def __init__(self, steps_per_epoch: int) -> None:
        self._least_wait = max(LEAST_EPOCHS, math.ceil(LEAST_STEPS / max(steps_per_epoch, 8)))
        self._epochs = 0
        self._best = math.inf
        self._last_gain = (0, math.inf)

    def is_best(self, loss: float) -> bool:
        """Record one more epoch, and say whether it is the best so far."""
        self._epochs += 1
        if loss < self._last_gain[1] * (1 - RELATIVE_GAIN) - ABSOLUTE_GAIN:
            self._last_gain = (self._epochs, loss)
        is_best = loss < self._best or self._epochs == 1
        if is_best:
            self._best = loss if math.isfinite(loss) else math.inf
        return is_best

    @property
    def has_run_out(self) -> bool:
        # A run that was slow to get here is given longer, as hard problems have long plateaus.
        gained_at = self._last_gain[0]
        return self._epochs - gained_at >= max(self._least_wait, gained_at // 3) or self._epochs >= MOST_EPOCHS
