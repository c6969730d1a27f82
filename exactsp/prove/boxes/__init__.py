"""Evidence for the rule `boxes`, and the search for lower bounds that exchange shares."""
