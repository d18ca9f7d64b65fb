"""What a sweep says of its runs."""

from keeptrack.sweep.settling.runs import RunReport

_LISTED = 10


def run_facts(reports: list[RunReport]) -> dict[str, str]:
    """Lines for the summary, for whatever was left out or is in doubt."""
    reports = sorted(reports, key=lambda report: report.parameter)
    used = [report for report in reports if report.used]
    facts = {}
    if cuts := [_cut(each) for each in used if each.left_out]:
        facts["Transients"] = f"left out {_listed(cuts)}. --start-time (start_time=) sets this"
    if doubts := [f"β = {each.parameter:g} is still {each.state}" for each in used if each.unsettled]:
        facts["Unsettled"] = f"{_listed(doubts)} at the end of its run. Run it for longer"
    if strays := [f"run {each.run} (β = {each.parameter:g})" for each in reports if not each.used]:
        facts["Other attractors"] = (
            f"runs at one value settle on different attractors, so one branch is followed, without "
            f"{_listed(strays)}, counted in the order given. To choose a branch, give only its runs"
        )
    return facts


def _cut(report: RunReport) -> str:
    count = f"{report.left_out:,} of {report.samples:,} samples"
    return f"{count} at β = {report.parameter:g} (before t = {report.start_time:g})"


def _listed(items: list[str]) -> str:
    if len(items) > _LISTED:
        return f"{', '.join(items[:_LISTED])} and {len(items) - _LISTED} more"
    return ", ".join(items)
