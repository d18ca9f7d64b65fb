"""What a run has to do, worked out from headers and the catalogue. Nothing here writes."""
