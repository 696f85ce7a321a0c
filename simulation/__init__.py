"""Seeded simulated ratings, hands and scanners, for tests, benchmarks and samples."""
