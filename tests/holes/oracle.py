"""The published method in plain NumPy, a bitmap for each region. The kernels must agree with it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage


@dataclass
class Region:
    frame: int
    pixels: np.ndarray
    centroid: np.ndarray
    id: int = 0


def unit_vectors(grid):
    lat, lon = np.meshgrid(np.radians(grid.lat), np.radians(grid.lon), indexing="ij")
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def group(holes, grid, along_deg=5.4, across=0.05, min_area_sr=0.005):
    apart = np.abs((grid.lon[:, None] - grid.lon + 180) % 360 - 180)
    reaches = along_deg / np.cos(np.radians(grid.lat)) + 1e-9
    wide = np.array([(apart[row] <= reach).any(axis=0) for row, reach in zip(holes, reaches, strict=True)])
    sine = np.sin(np.radians(grid.lat))
    wide = np.array([wide[np.abs(sine - height) <= across + 1e-9].any(axis=0) for height in sine])

    labels, _ = ndimage.label(wide, np.ones((3, 3)))
    for row in range(len(labels)):
        for other in range(max(row - 1, 0), min(row + 2, len(labels))):
            if labels[row, 0] and labels[other, -1]:
                labels[labels == labels[other, -1]] = labels[row, 0]
    regions = [(labels == label) & holes for label in np.unique(labels[holes])]
    return sorted(
        (pixels for pixels in regions if grid.areas_sr()[pixels].sum() >= min_area_sr), key=np.argmax
    )


def vote(region, window, k, weighted):
    distances = np.array([np.linalg.norm(region.centroid - other.centroid) for other in window]).round(12)
    nearest = np.argsort(distances, kind="stable")[:k]
    weights = np.ones(len(nearest))
    if weighted:
        weights = 1.0 * (distances[nearest] == 0) if (distances == 0).any() else 1 / distances[nearest]
    ids = np.array([window[index].id for index in nearest])
    return {id: weights[ids == id].sum() / weights.sum() for id in sorted(set(ids))}


def track(
    masks,
    days,
    grid,
    window_days=6,
    neighbours=15,
    weighted_vote=True,
    vote_threshold=0.1,
    overlap_threshold=0.1,
):
    """All regions in order, the links as {(source, target): overlap}, and each region's votes and scores."""
    areas, vectors = grid.areas_sr(), unit_vectors(grid)

    def overlap(one, other):
        shared = areas[one.pixels & other.pixels].sum()
        return (shared / areas[one.pixels].sum() + shared / areas[other.pixels].sum()) / 2

    def score(region, earlier):
        weights = [1 / (region.frame - other.frame) for other in earlier]
        return np.average([overlap(region, other) for other in earlier], weights=weights)

    regions, links, reasons = [], {}, []
    for frame, holes in enumerate(masks):
        before = list(regions)
        window = [r for r in before if r.frame == frame - 1 or days[frame] - days[r.frame] <= window_days]
        for pixels in group(holes, grid):
            centroid = areas[pixels] @ vectors[pixels]
            region = Region(frame, pixels, centroid / np.linalg.norm(centroid))
            votes = vote(region, window, neighbours, weighted_vote)
            scores = {id: score(region, [other for other in window if other.id == id]) for id in votes}
            passed = [
                id for id in votes if votes[id] >= vote_threshold - 1e-12 and scores[id] > overlap_threshold
            ]
            region.id = max(passed, key=scores.get, default=1 + max((r.id for r in regions), default=0))
            last_seen = max((other.frame for other in before if other.id == region.id), default=None)
            for key, other in enumerate(before):
                if (other.id, other.frame) == (region.id, last_seen) or (
                    other.frame == frame - 1 and overlap(region, other) > 0.2 + 1e-12
                ):
                    links[key, len(regions)] = overlap(region, other)
            regions.append(region)
            reasons.append({id: (votes[id], scores[id]) for id in votes})
    return regions, links, reasons
