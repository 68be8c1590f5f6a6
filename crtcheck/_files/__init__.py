"""The only code that touches the system: the disk and the environment."""
