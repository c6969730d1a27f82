"""The trusted kernel: definitions and rules, on the standard library's integers alone.

Start at `verify.py`. The argument for each rule is in docs/trust.md.
"""
