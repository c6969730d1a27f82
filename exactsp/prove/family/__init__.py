"""From a loss that runs at one size at a time to one formula for all sizes."""
