"""What is known of LibTorch's releases: their files, their downloads, and which one to get."""
