"""The data that flows from files to the report. Nothing here does I/O."""
