"""Writing files, without losing any that a user has."""
