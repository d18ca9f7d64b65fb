"""CHMAP's method, as its documentation states it."""
