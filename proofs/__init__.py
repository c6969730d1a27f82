"""Proof scripts. Each is a program, a pytest test, and a row of `exactsp paper`."""
