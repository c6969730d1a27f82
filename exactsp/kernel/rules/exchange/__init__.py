"""Every distribution at once: swap two unknowns, or move a little from one to the other."""
