"""How far a clip is from the training clips of each state, beside how far held-out clips were."""

from dataclasses import dataclass

import numpy as np

from swashplate.learn.state_space import Codes, Floats, StateSpace, fit_state_space

_MOST_ROWS = 4000
_FARTHEST = 4.0  # one view alone can make a clip unfamiliar, but cannot swamp the measure


@dataclass(frozen=True, eq=False)
class Familiarity:
    """One view. `usual` is the held-out distance of each state."""

    space: StateSpace
    usual: Floats

    def remoteness(self, X: Floats) -> Floats:
        """Shaped (clips, states): 1 is as far as a held-out clip usually was."""
        squared = self.space.squared_distances(self.space.place(X.reshape(len(X), -1)))
        return self.relative(self.space.nearest(squared))

    def relative(self, squared: Floats) -> Floats:
        return np.minimum(np.sqrt(squared) / self.usual, _FARTHEST)


def fit_familiarity(X: Floats, codes: Codes, units: Codes) -> tuple[Familiarity, Floats]:
    """Also return each clip's remoteness from the clips of other units."""
    rows = X.reshape(len(X), -1)
    space, _, _, point_rows = fit_state_space(rows, codes)
    nearest = []
    for block in np.array_split(np.arange(len(rows)), -(-len(rows) // _MOST_ROWS)):
        squared = space.squared_distances(space.place(rows[block]))
        squared[units[block, None] == units[point_rows]] = np.inf
        nearest.append(space.nearest(squared))
    held_out = np.concatenate(nearest)
    own = np.sqrt(held_out[np.arange(len(rows)), codes])
    known = np.isfinite(own)
    overall = np.median(own[known]) if known.any() else 1.0
    by_state = [own[known & (codes == code)] for code in range(len(space.starts))]
    # Halfway to the overall distance, since a state has few units to judge by.
    usual = np.sqrt(
        [overall * (np.median(distances) if len(distances) else overall) for distances in by_state]
    )
    familiarity = Familiarity(space, usual)
    return familiarity, familiarity.relative(held_out)
