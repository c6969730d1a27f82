"""Evidence for the rule `exchange`: the form of a loss, and the signs that it must have."""
