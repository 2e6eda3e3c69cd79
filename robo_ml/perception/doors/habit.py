"""How often one door opens and closes."""

from __future__ import annotations

from math import exp
from typing import NamedTuple

PRIOR_EVENTS, PRIOR_SECONDS = 1.0, 60.0
MEMORY = 200.0  # openings and closings that the rates rest on, at most
LONGEST_GAP = 2.0  # settling times. A longer absence tells no more than this one


class Habit(NamedTuple):
    """Gamma posteriors over the two rates of a Markov chain in continuous time."""

    openings: float = 0.0
    closed_seconds: float = 0.0
    closings: float = 0.0
    open_seconds: float = 0.0

    def rates(self) -> tuple[float, float]:
        """Openings per second closed, and closings per second open."""
        return (
            (PRIOR_EVENTS + self.openings) / (PRIOR_SECONDS + self.closed_seconds),
            (PRIOR_EVENTS + self.closings) / (PRIOR_SECONDS + self.open_seconds),
        )

    def after(self, was_open: bool, is_open: bool, seconds: float) -> Habit:
        """The habit after finding the door in these states, `seconds` apart.

        What happened in between was not seen, so the expected events and times, given both ends, are counted.
        """
        opening, closing = self.rates()
        rate = opening + closing
        shares = closing / rate, opening / rate
        seconds = min(max(seconds, 0.01), LONGEST_GAP / rate)
        left = exp(-rate * seconds)
        end = shares[is_open]
        chance = end + ((was_open == is_open) - end) * left

        def between(before: bool, following: bool) -> float:
            """The integral over the gap of P(start to `before`) times P(`following` to end), over P(start to end)."""
            lead, trail = (was_open == before) - shares[before], (following == is_open) - end
            mixed = (shares[before] * trail + end * lead) * (1 - left) / rate
            return max(0.0, (shares[before] * end * seconds + mixed + lead * trail * seconds * left) / chance)

        keep = min(1.0, MEMORY / (1 + self.openings + self.closings))
        return Habit(
            keep * self.openings + opening * between(False, True),
            keep * self.closed_seconds + between(False, False),
            keep * self.closings + closing * between(True, False),
            keep * self.open_seconds + between(True, True),
        )


NO_HABIT = Habit()
