"""One pass over a finished graph. `gather` is its list of steps."""
