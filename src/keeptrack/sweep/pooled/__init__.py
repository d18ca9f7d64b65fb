"""The default model: the recorded runs on either side, moved to the parameter value and spliced."""
