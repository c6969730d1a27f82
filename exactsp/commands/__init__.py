"""The commands. Each imports what it needs when it runs, so that `verify` starts at once."""
