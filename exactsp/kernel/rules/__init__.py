"""One file a rule. A rule takes a claim and evidence, and returns what they prove."""
