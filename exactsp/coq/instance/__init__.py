"""A strict verdict on one distribution, or a bound that fails there, for any convex loss."""
