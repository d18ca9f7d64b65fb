"""The Sun's constants, grids, regridding and projection."""
