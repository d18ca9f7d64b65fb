"""The holes page."""

from keeptrack.report.holes.page import write_holes_report

__all__ = ["write_holes_report"]
