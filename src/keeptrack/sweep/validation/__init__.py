"""How well a sweep predicts parameter values that were withheld from it."""
