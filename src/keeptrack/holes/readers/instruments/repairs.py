"""The one place where a header is repaired, so that it says in standard keywords what its producer meant."""

from dataclasses import replace

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.instruments.disk import is_disk
from keeptrack.holes.readers.instruments.heliographic import is_carrington_time, is_heliographic
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.instruments.observer import says_where
from keeptrack.holes.readers.instruments.products import is_adapt, is_wsa
from keeptrack.holes.readers.instruments.telescopes import is_helioviewer
from keeptrack.holes.sphere import sun

_ROLL_KEYS = r"SC_ROLL|CROTA\d?"
_CARRINGTON_FIXED, _CENTRAL_MERIDIAN = 0, 1  # ADAPT's LNGTYPE.
_WRONG_SINE_SPAN = 2.5
_SAME_MERIDIAN_DEG = 1e-3
_HOURLY_LEAD = 1 / 3  # Rotations from the centre of GONG's hourly map to its newest magnetogram.
_LEAD_WITHIN, _MIDDLE_WITHIN = 0.02, 1e-3


def repaired(image: Image) -> Image:
    """The image under a header that describes its pixels and its time."""
    header = Header(image.header)
    origin = header.text("ORIGIN")
    if "GONG" in origin or (is_disk(header) and not says_where(header)):
        header["MISSION"] = f"{header.text('MISSION')} {origin}"
    if is_helioviewer(header):
        header = _helioviewer(header, *image.shape)
    # Models come before observatories, whose keywords they copy.
    if is_wsa(image):
        header = _wsa(header, *image.shape)
    elif is_adapt(image):
        header = _adapt(header, *image.shape)
    elif is_heliographic(header):
        if header.mentions("GONG"):
            header = _gong_chart(header)
        elif header.mentions("HMI|MDI"):
            header = _jsoc_chart(header, image.shape[0])
    elif header.mentions("GONG"):
        header = _gong_disk(header)
    elif header.mentions("EIT"):
        header = _eit(header)
    return replace(image, header=header)


def _helioviewer(header: Header, rows: int, columns: int) -> Header:
    """JP2Gen copies the header, but turns SOHO's images north up."""
    declared = header.number("NAXIS2") or rows, header.number("NAXIS1") or columns
    if declared != (rows, columns):
        raise InputError(
            f"its header describes {declared[1]:g} × {declared[0]:g} pixels, but the image has {columns} × "
            f"{rows}, so its coordinates contradict it. Get the original, or resize it with SunPy."
        )
    if not header.mentions("EIT|LASCO"):
        return header
    if header.number("SC_ROLL") == 180:  # Half a turn is made about the picture's centre, not the Sun's.
        header["CRPIX1"] = columns + 1 - header.require("CRPIX1")
        header["CRPIX2"] = rows + 1 - header.require("CRPIX2")
    return header.without(_ROLL_KEYS)


def _eit(header: Header) -> Header:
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


def _wsa(header: Header, rows: int, columns: int) -> Header:
    step = header.number("GRID") or 360 / columns
    if not np.isclose(columns * step, 360) or not np.isclose([rows * step, (rows - 1) * step], 180).any():
        raise InputError(
            f"its header contradicts the image: {columns} × {rows} cells of {step:g}° are not the whole Sun. "
            "Correct GRID."
        )
    header = _dated(header, header.time("OBSTIME", lenient=True))
    return _whole_sun(header, rows, columns, header.require("CARRLONG"), "CAR", step)


def _adapt(header: Header, rows: int, columns: int) -> Header:
    if not np.isclose(columns * (header.number("CDELT1") or 360 / columns), 360, rtol=1e-3):
        raise InputError(
            f"its header contradicts the image: {columns} columns do not make 360°. Correct CDELT1."
        )
    # A map that follows Earth is placed by CRLNGEDG, because its WCS need not move with it.
    kind = header.number("LNGTYPE") or _CARRINGTON_FIXED
    if kind == _CARRINGTON_FIXED and header.has("CRVAL1"):
        left = header.require("CRVAL1") + (0.5 - header.require("CRPIX1")) * header.require("CDELT1")
    elif kind == _CENTRAL_MERIDIAN and not header.has("CRLNGEDG"):
        left = header.require("CRLNGEDG", "MAPLON") - 180
    else:
        left = header.require("CRLNGEDG")
    header = _dated(header, header.time("MAPTIME", lenient=True))
    if header.number("LATTYPE") == 1:
        return _whole_sun(header, rows, columns, left, "CEA", np.degrees(2 / rows))
    return _whole_sun(header, rows, columns, left, "CAR", 180 / rows)


def _whole_sun(header: Header, rows: int, columns: int, left: float, projection: str, step: float) -> Header:
    """A Carrington map that starts at the longitude `left`, and whose rows are `step` degrees apart."""
    whole = header.without(r"CROTA\d?|(PC|CD|PV)\d_\d")
    whole.update(CTYPE1=f"CRLN-{projection}", CUNIT1="deg", CDELT1=360 / columns)
    whole.update(CTYPE2=f"CRLT-{projection}", CUNIT2="deg", CDELT2=step)
    whole.update(CRPIX1=(columns + 1) / 2, CRVAL1=(left + 180) % 360, CRPIX2=(rows + 1) / 2, CRVAL2=0.0)
    return whole


def _gong_disk(header: Header) -> Header:
    if header.number("FNDLMBMI") and not header.has("CDELT1"):  # The fitted limb's radii, in pixels.
        step = 2 / (header.require("FNDLMBMI") + header.require("FNDLMBMA", "FNDLMBMI"))
        header.update(CDELT1=step, CDELT2=step, CUNIT1="solRad", CUNIT2="solRad")
    return header


def _gong_chart(header: Header) -> Header:
    """A chart of a whole rotation bears the date of its last magnetogram, but stands for its middle."""
    header.setdefault("DATE-OBS", header.text("MAPDATE"))
    centre = header.number("CRCENTER", "CRVAL1A")
    if centre is None or abs(centre % 1 - 0.5) > _MIDDLE_WITHIN:
        return header
    # Once in a rotation, an hourly map has the same edges.
    lead = sun.carrington_rotation(sun.to_days(np.asarray(header.time(lenient=True)))) - centre
    if abs(lead - _HOURLY_LEAD) < _LEAD_WITHIN:
        return header
    return _dated(header, sun.from_days(sun.days_of_rotation(np.array([centre])))[0])


def _jsoc_chart(header: Header, rows: int) -> Header:
    """True longitudes, whether the header is raw, corrected or corrected by half.

    JSOC's first axis is Carrington time, 360° × rotation − longitude. Columns always run west.
    """
    header = _dated(header, header.time("T_OBS", "T_ROT", lenient=True))
    reference, step = header.require("CRVAL1"), header.number("CDELT1")
    if step is None:
        return header
    if _is_time(reference, step, header.number("CARRTIME")):
        reference = -reference
    header.update(CRVAL1=reference, CDELT1=abs(step))
    # MDI's small charts run from pole to pole like all others, but give the step of a grid with 288 rows.
    sine_span = rows * (header.number("CDELT2") or 0)
    wrong_spans = [_WRONG_SINE_SPAN, np.degrees(_WRONG_SINE_SPAN)]
    if header.mentions("MDI") and np.isclose(sine_span, wrong_spans, rtol=1e-3).any():
        header["CDELT2"] = header.require("CDELT2") * 2 / _WRONG_SINE_SPAN
    return header


def _is_time(reference: float, step: float, chart_time: float | None) -> bool:
    """Whether the reference value is still Carrington time, and not yet a longitude."""
    if is_carrington_time(reference):
        return True
    if chart_time is not None:
        for is_time, angle in ((True, chart_time), (False, -chart_time)):
            if abs(sun.signed_angle(reference - angle)) < _SAME_MERIDIAN_DEG:
                return is_time
    return step < 0


def _dated(header: Header, time: np.datetime64) -> Header:
    if not np.isnat(time):
        header["DATE-OBS"] = f"{time}Z"
    return header
