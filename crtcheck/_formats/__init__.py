"""A window in, plain data out. No parser object and no open file leaves this package."""
