"""All that is known of LibTorch: its names, layouts, releases and faults, which one this is, and which one to get."""
