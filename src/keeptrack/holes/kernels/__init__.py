"""Numba kernels. They take and give plain arrays; a region is a sorted array of (row, start, stop)."""
