"""Evidence for the rule `boxes`."""
