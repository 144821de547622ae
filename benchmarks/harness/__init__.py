"""What the benchmarks share: generated input, prepared projects, and ways to run and measure the product."""
