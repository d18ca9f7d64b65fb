"""The Matplotlib figures and the GIF. Users import them from `holes_plot` and `holes_gif`."""
