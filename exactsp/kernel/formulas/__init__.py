"""Any formula, with its derivatives and its intervals. See docs/rules/formulas.md."""
