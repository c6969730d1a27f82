"""Results beyond the paper."""
