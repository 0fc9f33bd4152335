"""Tactics that a project may have, from Mathlib or Aesop for instance, and the goals they suit."""

from sidelemma_lean.backend import Description

_ARITHMETIC = frozenset(
    {"HAdd.hAdd", "HSub.hSub", "HMul.hMul", "HDiv.hDiv", "HPow.hPow", "Neg.neg", "HSMul.hSMul"}
)
_ORDER = frozenset({"LE.le", "LT.lt", "GE.ge", "GT.gt"})
_PRODUCTS = frozenset({"HMul.hMul", "HPow.hPow"})
_DIVISION = frozenset({"HDiv.hDiv", "Inv.inv"})
_CONNECTIVES = frozenset({"And", "Or", "Iff", "Not"})

KNOWN: dict[str, tuple[frozenset[str], ...]] = {
    "decreasing_tactic": (frozenset({"Prod.Lex", "InvImage", "WellFoundedRelation.rel"}),),
    "norm_num": (frozenset({"OfNat.ofNat", "OfScientific.ofScientific"}),),
    "ring": (frozenset({"Eq"}), _ARITHMETIC),
    "linarith": (_ORDER | _ARITHMETIC,),
    "positivity": (_ORDER | {"Ne"}, frozenset({"OfNat.ofNat"})),
    "field_simp": (_DIVISION,),
    "field_simp <;> ring": (frozenset({"Eq"}), _DIVISION),
    "abel": (frozenset({"Eq"}), frozenset({"HAdd.hAdd", "HSub.hSub"})),
    "group": (frozenset({"Eq"}), frozenset({"Inv.inv"})),
    "norm_cast": (frozenset({"Nat.cast", "Int.cast"}),),
    "gcongr": (_ORDER, _ARITHMETIC),
    "nlinarith": (_ORDER, _PRODUCTS),
    "fun_prop": (frozenset({"Continuous", "Measurable", "Differentiable"}),),
    "tauto": (_CONNECTIVES,),
    "aesop": (),
}
"""A tactic suits a goal that mentions something from each of its sets."""


def suited(goal: Description) -> tuple[str, ...]:
    """Of the tactics that exist at the goal. Those from the settings suit every goal."""
    return tuple(
        tactic
        for tactic in dict.fromkeys(goal.tactics)
        if all(needs & goal.constants for needs in KNOWN.get(tactic, ()))
    )
