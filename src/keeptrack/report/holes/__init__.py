"""Coronal holes as a page (`page`) and as figures (`figures`), which share one `layout`."""

from keeptrack.report.holes.page import write_holes_report

__all__ = ["write_holes_report"]
