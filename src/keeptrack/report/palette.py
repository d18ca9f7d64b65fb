"""Colours for identities."""

# Paul Tol's "bright" scheme: distinct under the common kinds of colour blindness, on light and on dark.
PALETTE = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#bbbbbb")

HOLE_PALETTE = PALETTE[:-1]
"""Without the grey, which on a map means unobserved."""
