"""The tables that users read, each worked out from the stored rows of a range of maps."""
