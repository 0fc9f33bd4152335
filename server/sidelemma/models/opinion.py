"""A model's view of an error. It is never shown as more than that."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["math", "syntax"]


@dataclass(frozen=True)
class Opinion:
    kind: Kind
    reason: str
