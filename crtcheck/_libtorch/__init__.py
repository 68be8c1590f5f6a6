"""Which LibTorch this is, and which one to get."""
