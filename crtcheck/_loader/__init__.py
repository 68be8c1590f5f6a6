"""Finds each library as the system's loader would, and builds the graph. All reading of files starts here."""
