"""From a loss that runs at one size at a time to one formula for all sizes."""

from exactsp.prove.family.samples import NoFamily
from exactsp.prove.family.setting import family_setting

__all__ = ["NoFamily", "family_setting"]
