"""The rivals and rules that the benchmark runs, one family in each file."""
