"""SOHO's Extreme ultraviolet Imaging Telescope, at levels 0 and 1."""

import re
from dataclasses import replace

import numpy as np

from keeptrack.holes.readers.instruments import ccd, generic
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source

_OFFSET_DN = 848.0


def recognises(image: Image) -> bool:
    return image.header.mentions("EIT")


def describe(image: Image, settings: ReadSettings) -> Source:
    header = image.header
    target, flaw = header.text("OBJECT"), None
    if re.search("dark|lamp", target.lower()):
        flaw = f"OBJECT = {target}"
    source = generic.describe_euv(replace(image, header=_with_roll(header)), settings, flaw)
    # Level 0 counts its lost blocks in a comment.
    in_comment = re.search(r"N_MISSING_BLOCKS\s*=\s*0*[1-9]", header.text("COMMENT").replace("\n", ""))
    blocks_lost = bool(in_comment or header.number("MSBLOCKS", "N_MISSING_BLOCKS"))
    return ccd.repaired(source, settings, _OFFSET_DN, blocks_lost)


def _with_roll(header: Header) -> Header:
    """At level 0, only SC_ROLL tells how far north lies anticlockwise from the top.

    SunPy does not read it, so a matrix that SunPy wrote on turning such an image lacks it too.
    """
    roll = np.radians(header.number("SC_ROLL") or 0)
    turned = header.matrix("PC", np.eye(2))
    standard_axes = header.text("CTYPE1").upper().startswith("HPLN")
    stated = header.number("CROTA2", "CROTA", "CROTA1") is not None or (standard_axes and turned is not None)
    if not roll or stated or header.text("LEVEL").upper() == "L1":
        return header
    matrix = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
    if turned is not None:
        matrix = matrix @ turned
    return Header(header | {f"PC{i + 1}_{j + 1}": float(cell) for (i, j), cell in np.ndenumerate(matrix)})
