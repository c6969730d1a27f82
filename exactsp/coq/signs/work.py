"""What Coq will spend on the signs of one file, in about microseconds."""

from exactsp.coq import NotCovered

LIMIT = 25_000_000
TO_READ, TO_ENCLOSE = 100, 30  # one node of an expression
OF_A_SERIES = 5_000  # one end of an exp or a logarithm
TO_INSERT = 20  # a term into a polynomial, besides passing those that are there


class Work:
    def __init__(self) -> None:
        self.spent = 0

    def charge(self, amount: int) -> None:
        self.spent += amount
        if self.spent > LIMIT:
            raise NotCovered("the signs would take Coq too long")
