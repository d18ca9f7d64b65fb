"""From samples to clusters. Plain arrays in and out."""
