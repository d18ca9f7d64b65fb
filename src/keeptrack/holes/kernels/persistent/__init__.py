"""The default method. For each map: compare → assign → lineage → remember. `docs/hole-methods.md` explains it."""
