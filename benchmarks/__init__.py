"""Speed, memory and accuracy, as ratios within one run. Run `python -m benchmarks`."""
