"""From what the user named to the scenarios that it stands for."""
