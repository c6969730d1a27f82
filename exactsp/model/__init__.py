"""The language in which users write: numbers, values, scores, expressions and losses."""
