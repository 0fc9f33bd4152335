"""Keeps code outside this package from making a verdict by mistake."""

from dataclasses import dataclass, field

SEAL = object()


@dataclass(frozen=True)
class Sealed:
    seal: object = field(repr=False, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        if self.seal is not SEAL:
            raise TypeError(f"only `certify` can make a {type(self).__name__}")
