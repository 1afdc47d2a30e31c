"""The differential fuzzer: `./dev fuzz --help`."""
