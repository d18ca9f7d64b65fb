"""From centroids in any order to tracks."""
