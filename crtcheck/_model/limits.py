"""Bounds on input, each far above what real files have. docs/limits.md lists them."""

MODULES = 5_000
IMPORTS = 250_000
NAME_BYTES = 32_768
ARCHIVE_MEMBERS = 250_000
FORWARDER_DEPTH = 16
TEXT_FILE_BYTES = 16 << 20
ELF_SYMBOLS = 2_000_000
