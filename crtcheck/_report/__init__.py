"""From the facts of each scenario to the public report."""
