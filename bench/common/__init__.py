"""What the benchmarks share: real data, occluders and timing."""
