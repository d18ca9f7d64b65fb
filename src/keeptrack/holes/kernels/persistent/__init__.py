"""The default method. For each map: compare → assign → polar → balance → lineage → remember."""
