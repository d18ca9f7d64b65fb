"""Pictures of IDs as strips of equal pixels, so that a thousand maps are laid out without painting one."""

from typing import NamedTuple

import numpy as np

UNOBSERVED = -1


class Strips(NamedTuple):
    """Each strip lies in one row. Pixels are counted through the whole stack, and in no strip they are 0."""

    shape: tuple[int, int, int]
    """Pictures, rows and columns."""
    starts: np.ndarray
    """Ascending."""
    stops: np.ndarray
    ids: np.ndarray
    """A hole's ID, or `UNOBSERVED`."""
    pieces: np.ndarray
    """A number that the strips of one connected piece of a hole share."""

    @classmethod
    def of_picture(cls, picture: np.ndarray) -> "Strips":
        """The holes of one picture of IDs."""
        from scipy import ndimage

        begins = np.diff(picture, axis=1, prepend=UNOBSERVED - 1) != 0
        starts = np.flatnonzero(begins)
        stops = np.append(starts[1:], picture.size)
        ids = picture.ravel()[starts]
        blobs = ndimage.label(picture > 0, np.ones((3, 3)))[0].ravel()[starts]
        pieces = np.unique(np.column_stack([blobs, ids]), axis=0, return_inverse=True)[1]
        rows, columns = picture.shape
        return cls((1, rows, columns), starts, stops, ids, pieces).where(ids > 0)

    def where(self, chosen: np.ndarray) -> "Strips":
        return Strips(
            self.shape, self.starts[chosen], self.stops[chosen], self.ids[chosen], self.pieces[chosen]
        )

    def painted(self) -> np.ndarray:
        steps = np.zeros(np.prod(self.shape) + 1, np.int32)
        steps[self.starts] += self.ids
        steps[self.stops] -= self.ids
        return steps[:-1].cumsum(dtype=np.int32).reshape(self.shape)

    def under(self, pixels: np.ndarray, rows_down: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The strip so many rows below each pixel, and whether there is one."""
        _, rows, columns = self.shape
        moved = pixels + rows_down * columns
        strip = np.searchsorted(self.starts, moved, side="right") - 1
        in_picture = moved // (rows * columns) == pixels // (rows * columns)
        return strip, in_picture & (strip >= 0) & (moved < self.stops[strip])

    def contacts(self) -> np.ndarray:
        """A pair of IDs for each place where two holes touch."""
        holes = self.where(self.ids > 0)
        # Of two strips that overlap in neighbouring rows, one begins within the other's columns.
        probes = (holes.starts, 1), (holes.starts, -1), (holes.stops, 0)
        pairs = []
        for pixels, rows_down in probes:
            strip, found = holes.under(pixels, rows_down)
            touching = found & (holes.ids[strip] != holes.ids)
            pairs.append(np.column_stack([holes.ids[touching], holes.ids[strip[touching]]]))
        return np.concatenate(pairs)
