"""The compiled geometry. A region is a sorted array of runs: (row, start, stop)."""
