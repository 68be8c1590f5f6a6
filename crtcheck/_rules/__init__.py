"""Pure functions from a graph to its problems. table.py lists them."""
