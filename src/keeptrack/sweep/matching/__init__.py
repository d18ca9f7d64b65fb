"""Assignment and linking trees. Plain arrays in and out."""
