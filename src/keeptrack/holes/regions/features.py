"""Measuring regions, from prefix sums along longitude."""

import numpy as np

from keeptrack._util.jit import kernel, leaf
from keeptrack.holes.regions.geometry import Geometry, longitude_span
from keeptrack.holes.regions.outline import convex_hull, least_box, polygon_area

_ON_AXIS = 1e-12
_AT_POLE = 1 - 1e-9


@kernel
def measure_regions(
    runs: np.ndarray, run_starts: np.ndarray, geometry: Geometry, regions: np.ndarray
) -> None:
    """Fill in the shape of each record of `regions`. What is undefined is left as it is."""
    for index in range(len(regions)):
        own, region = runs[run_starts[index] : run_starts[index + 1]], regions[index]
        _measure_moments(own, geometry, region)
        region["lat_min"] = geometry.lat_edges[own[0, 0]]
        region["lat_max"] = geometry.lat_edges[own[-1, 0] + 1]
        first_column, width_deg = longitude_span(own, geometry.lon_edges)
        region["lon_width_deg"] = width_deg
        if width_deg == 360:
            region["lon_start"] = 0.0
            continue
        region["lon_start"] = geometry.lon_edges[first_column] % 360
        corners = convex_hull(own, first_column, geometry)
        region["hull_area_deg2"] = polygon_area(corners)
        lon, lat, length, width, angle = least_box(corners)
        region["box_lon"], region["box_lat"] = lon, lat
        region["box_length_deg"], region["box_width_deg"], region["box_angle_deg"] = length, width, angle


@leaf
def _measure_moments(runs: np.ndarray, geometry: Geometry, region: np.void) -> None:
    sums, lon_edges, lat_edges = geometry.lon_sums, geometry.lon_edges, geometry.lat_edges
    sin_lat, cos_lat, sr_per_deg = geometry.sin_lat, geometry.cos_lat, geometry.sr_per_deg
    area = x = y = z = 0.0
    xx = xy = yy = xz = yz = zz = 0.0
    pixel_ee = pixel_nn = 0.0
    for run in range(len(runs)):
        row, start, stop = runs[run, 0], runs[run, 1], runs[run, 2]
        s, c, weight = sin_lat[row], cos_lat[row], sr_per_deg[row]
        # The run's integrals of 1, and of the cosine and sine of longitude and their products.
        own = weight * (lon_edges[stop] - lon_edges[start])
        cos = weight * (sums[stop, 0] - sums[start, 0])
        sin = weight * (sums[stop, 1] - sums[start, 1])
        cos2 = weight * (sums[stop, 2] - sums[start, 2])
        cos_sin = weight * (sums[stop, 3] - sums[start, 3])
        area += own
        x, y, z = x + c * cos, y + c * sin, z + s * own
        xx, xy, yy = xx + c * c * cos2, xy + c * c * cos_sin, yy + c * c * (own - cos2)
        xz, yz, zz = xz + c * s * cos, yz + c * s * sin, zz + s * s * own
        # Pixels have an extent of their own, which keeps a line of them from being infinitely thin.
        height = np.radians(lat_edges[row + 1] - lat_edges[row])
        mean_cos = np.degrees(weight) / height
        pixel_ee += mean_cos * mean_cos * weight * (sums[stop, 4] - sums[start, 4])
        pixel_nn += own * height * height / 12

    off_axis = np.sqrt(x * x + y * y)
    lat, lon = np.arctan2(z, off_axis), 0.0
    if off_axis > _ON_AXIS * area:
        lon = np.arctan2(y, x)
    region["area_sr"] = area
    region["concentration"] = np.sqrt(off_axis * off_axis + z * z) / area
    region["lat"] = np.degrees(lat)
    region["lon"] = np.degrees(lon) % 360 % 360  # −1e-20 % 360 is 360.

    # The second moments along e, towards higher longitude, and n, towards north.
    s, c, sin, cos = np.sin(lat), np.cos(lat), np.sin(lon), np.cos(lon)
    outward = cos * cos * xx + 2 * cos * sin * xy + sin * sin * yy
    ee = max(xx + yy - outward, 0.0)
    nn = max(s * s * outward - 2 * s * c * (cos * xz + sin * yz) + c * c * zz, 0.0)
    en = c * (cos * yz - sin * xz) - s * (cos * sin * (yy - xx) + (cos * cos - sin * sin) * xy)
    if abs(s) > _AT_POLE:  # Round a pole, the pixels' own axes point every way.
        pixel_ee = pixel_nn = (pixel_ee + pixel_nn) / 2
    ee, nn = ee + pixel_ee, nn + pixel_nn
    spread = np.sqrt((ee - nn) ** 2 + 4 * en * en)
    region["tilt_deg"] = np.degrees(np.arctan2(2 * en, ee - nn)) / 2
    region["elongation"] = np.sqrt((ee + nn + spread) / max(ee + nn - spread, min(pixel_ee, pixel_nn)))
