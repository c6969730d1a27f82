"""Limits, so that no certificate can keep the kernel busy. None depends on a clock."""

MAX_DIGITS = 4000
MAX_SIZE = 2000
MAX_NAME = 500
MAX_UNKNOWN = 5000  # characters in its name
MAX_SPAN_WORDS = 300
MAX_VALUES = 200_000
MAX_STRUCTURES = 50_000
MAX_CELLS = 4_000_000  # structures times slots, in an enumerated space
MAX_OPTIONS = 250_000
MAX_COEFFICIENT = 1000
MAX_SYMMETRIES = 60_000
MAX_DESCENT = 128  # structures, outputs or symmetries in a proof by descent
MAX_DEPTH = 100  # of its splits, and of a formula
MAX_SPLITS = 200  # of a box, one inside another
MAX_PARAMETERS = 20
MAX_COORDINATE = 256  # bits
MAX_EXPONENT = 10_000  # of e
MAX_PRECISION = 16_384  # bits
MAX_WORK = 15_000_000
