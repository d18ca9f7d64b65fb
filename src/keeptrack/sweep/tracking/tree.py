"""Choosing which frames to match with which: a tree of links over a matrix of costs."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from keeptrack.sweep.tracking.assignment import assign
from keeptrack.sweep.types import Floats

Link = tuple[int, int]


def propose_links(costs: Floats) -> list[Link]:
    """One partner for each frame at least total cost. The diagonal of `costs` is infinite."""
    if len(costs) == 1:
        return []
    return list(enumerate(assign(costs).tolist()))


def choose_reference(costs: Floats) -> int:
    """The frame with the least summed cost to all others."""
    return int(costs.sum(axis=1, where=np.isfinite(costs)).argmin())


def is_feasible(links: Iterable[Link], count: int) -> bool:
    """Whether the links, read in either direction, reach all `count` frames."""
    return len(outward(links, 0)) == count - 1


def outward(links: Iterable[Link], root: int) -> list[Link]:
    """The links that reach a new frame, as (known, new), in the order of a walk from `root`."""
    neighbours = defaultdict(list)
    for first, second in links:
        neighbours[first].append(second)
        neighbours[second].append(first)
    walk, queue, known = [], [root], {root}
    for frame in queue:
        for other in neighbours[frame]:
            if other not in known:
                known.add(other)
                queue.append(other)
                walk.append((frame, other))
    return walk


def complete_links(costs: Floats, proposed: list[Link], reference: int) -> list[Link]:
    """A tree of (known, new) links: the proposals that the reference reaches, then the cheapest others."""
    known = np.zeros(len(costs), bool)
    known[[reference, *(new for _, new in outward(proposed, reference))]] = True
    # Proposals form cycles, so the costliest of those reached is redundant.
    cycle = sorted((link for link in proposed if known[link[0]]), key=lambda link: costs[link])
    links = outward(cycle[:-1], reference)

    nearest = np.flatnonzero(known)[costs[known].argmin(axis=0)]
    least = costs[known].min(axis=0)
    while not known.all():
        new = int(np.where(known, np.inf, least).argmin())
        links.append((int(nearest[new]), new))
        known[new] = True
        nearest[costs[new] < least] = new
        least = np.minimum(least, costs[new])
    return links
