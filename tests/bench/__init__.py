"""The benchmarks: `./dev bench --help`."""
