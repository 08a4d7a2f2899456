"""When a run has stopped improving."""

import math

LEAST_EPOCHS = 12
LEAST_STEPS = 1_200
MOST_EPOCHS = 5_000
RELATIVE_GAIN = 0.005
COARSEST_GAIN, FINEST_GAIN = 0.003, 0.0002
"""Separable data lets the loss creep toward zero for ever, so a gain must also be large on the loss's own scale."""
FEW_STEPS = 8
"""An epoch this short stands for a small table. Longer ones mean more rows, on which finer gains are real."""
PLATEAU_STEPS = 4_000
PLATEAU_DEPTH, PLATEAU_LOSS = 0.15, 0.55
"""Problems such as spirals begin with a long plateau: a loss that has hardly fallen, and is near that of guessing."""


class Patience:
    """Follows a validation loss from epoch to epoch."""

    def __init__(self, steps_per_epoch: int) -> None:
        self._steps = max(steps_per_epoch, FEW_STEPS)
        self._least_gain = max(COARSEST_GAIN * FEW_STEPS / self._steps, FINEST_GAIN)
        self._epochs = 0
        self._first = self._best = math.inf
        self._last_gain = (0, math.inf)

    def is_best(self, loss: float) -> bool:
        """Record one more epoch, and say whether it is the best so far."""
        self._epochs += 1
        if self._epochs == 1:
            self._first = loss
        if loss < self._last_gain[1] * (1 - RELATIVE_GAIN) - self._least_gain:
            self._last_gain = (self._epochs, loss)
        is_best = loss < self._best or self._epochs == 1
        if is_best:
            self._best = loss if math.isfinite(loss) else math.inf
        return is_best

    @property
    def has_run_out(self) -> bool:
        gained_at = self._last_gain[0]
        is_on_plateau = self._best > max(self._first * (1 - PLATEAU_DEPTH), PLATEAU_LOSS)
        steps = PLATEAU_STEPS if is_on_plateau else LEAST_STEPS
        # A run that was slow to get here is given longer.
        wait = max(LEAST_EPOCHS, math.ceil(steps / self._steps), gained_at // 3)
        return self._epochs - gained_at >= wait or self._epochs >= MOST_EPOCHS
