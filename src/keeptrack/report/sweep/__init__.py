"""The sweep page."""

from keeptrack.report.sweep.page import write_sweep_report

__all__ = ["write_sweep_report"]
