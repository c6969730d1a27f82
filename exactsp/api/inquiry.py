"""What `decide` and `bound` share: a question is about one point, or quantified."""

from abc import ABC, abstractmethod
from typing import Generic

from exactsp.api.quantified import Quantified, hunted, sizes_of
from exactsp.api.setting import Asked, make_setting
from exactsp.api.steady import steady
from exactsp.api.theorem import T
from exactsp.kernel.claim import Setting
from exactsp.kernel.quantifiers import Sizes
from exactsp.prove.hunt import Request
from exactsp.read.target import Target, on_space
from exactsp.records import Account, Point


class Inquiry(ABC, Generic[T]):
    """The screen for floats asks again. Once a case gives the answer, it asks only about that."""

    def __init__(self, asked: Asked, request: Request, sizes: Sizes | None) -> None:
        request.validate()
        if isinstance(asked.target, Target) and not sizes:
            asked = asked._replace(target=on_space(asked.target, asked.space))
        self.asked, self.request, self.sizes = asked, request, sizes_of(asked, sizes)
        self.point: Point | None = None

    def run(self) -> T:
        return steady(self._ask, self._pose)

    def _pose(self) -> Setting:
        return make_setting(*self.asked)

    def _ask(self) -> T:
        setting = self._pose()
        if self.sizes or setting.quantifiers:
            return self.quantified(Quantified(self.asked, self.sizes, setting))
        return self.at_one_point(setting)

    def hunted(self, setting: Setting) -> Account:
        return hunted(self.asked, setting, self.request)

    def settle_on(self, question: Quantified, point: Point) -> None:
        self.asked, self.sizes, self.point = question.at(point), None, point

    @abstractmethod
    def at_one_point(self, setting: Setting) -> T: ...

    @abstractmethod
    def quantified(self, question: Quantified) -> T: ...
