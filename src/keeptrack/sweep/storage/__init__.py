"""Files of results. docs/sweep-reference.md describes them."""
