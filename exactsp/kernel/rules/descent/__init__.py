"""Every distribution at once: cases, facts, and one identity in each case."""
