"""What the test suites, the fuzzer and the benchmarks share."""
