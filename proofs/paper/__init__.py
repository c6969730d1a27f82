"""The claims of Corro (2023)."""
