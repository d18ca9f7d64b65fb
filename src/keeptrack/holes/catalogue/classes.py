from enum import IntEnum

HoleClass = IntEnum("HoleClass", "POLAR_CAP EXTENSION ISOLATED", start=0)
