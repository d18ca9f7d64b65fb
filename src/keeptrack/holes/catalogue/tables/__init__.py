"""The tables that users read, each worked out from the stored rows of a range of maps."""

from keeptrack.holes.catalogue.tables.frames import SUMMARY_FORMATS as SUMMARY_FORMATS
