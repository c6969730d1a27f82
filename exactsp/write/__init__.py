"""A theorem as a file, and writing files without losing any that a user has."""
