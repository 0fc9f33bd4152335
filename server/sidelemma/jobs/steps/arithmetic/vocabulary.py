"""The English words that bear on how arithmetic is read."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CONNECTIVES = _words(
    "so thus hence therefore then since because and but that as have has had get gets got gives"
    " find compute calculate where now next finally first also note yields is are was were be"
)
"""An expression that follows one of these begins there."""

NEVER_UNITS = CONNECTIVES - {"first", "next"} | _words(
    "or if which while when means will would he she they we it you let with"
)

OPERATIONS = _words(
    "half twice double triple thrice times plus minus less more fewer than over by from into add"
    " subtract multiply divide root sqrt square squared cube cubed power log ln exp sin cos tan abs"
    " gcd lcm max min negative percent factorial choose integral derivative reciprocal between"
    " increased decreased reduced off under above below point pi if unless whether"
)
"""Next to an expression, one of these may be part of it."""

AMOUNTS = _words(
    "total sum cost price value profit loss amount rate speed distance length height weight time"
    " area volume balance difference product result salary income fee discount combined"
)
"""In "a total of 3 + 4" the sum is the total; in "the remainder of 7 / 2" it is not."""

SUPPOSING = _words("let if suppose assume set try take put now for when or case new say then")
DEFINING = _words("let where define given denote set with")
CONCLUDING = _words("so thus therefore hence")

NOT_ASSERTED = re.compile(
    r"(?i)\?[^=≈]*$|[=≈][^=≈?]*\?|[ℕ✗❌]|(?<!\d )\b(?:wrong|incorrect|mistake|error)"
    r"|\b(?:suppos|assum)\w+[^,=≈]*[=≈]|(?:[/÷]|divid)[^/÷]*\bremainder|\bremainder\b[^/÷]*[/÷]"
    r"|\b(?:not (?:true|the case|right|correct)|false|contradict\w*|impossible|absurd|whether"
    r"|untrue|fails?|instead of|would mean|mod|modulo|base \d+|binary|hex|hexadecimal|octal"
    r"|(?:in|on|over|:) nat|truncat\w*|clock)\b|\d ?[ap]\.?m\b"
)
"""The step may quote an equation without claiming it, or mean other numbers than the rationals."""

ROUNDING = re.compile(
    r"(?i)\b(?:about|around|nearly) ?[-$£€¤(]*\.?\d|\b(?:approx|roughly|nearest|rounded|rounding"
    r"|estimat|decimal place|significant (?:fig|dig)|rounds? (?:\w+ )?(?:to|up|down|off)\b)"
)
INFERRING = re.compile(
    r"(?i)\b(?:so|thus|hence|therefore|because|since|implies|follows|must|cannot|every|always"
    r"|never|twice|half|equals?|prime|even|odd|divisible|divides)\b"
)

SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}

_DIMENSIONS: tuple[dict[str, float], ...] = (
    {"second sec s": 1, "minute min": 60, "hour hr h": 3600, "day": 86_400, "week": 604_800},
    {"day": 12 / 360, "week": 12 / 48, "month": 1, "year yr": 12, "decade": 120, "century": 1200},
    {"day": 1, "week": 365 / 52, "year yr": 365},
    {"cent penny pennies c p": 1, "nickel": 5, "dime": 10, "quarter": 25, "$ dollar euro": 100},
    {"mm millimeter": 1, "cm centimeter centimetre": 10, "m meter metre": 1e3, "km kilometer": 1e6},
    {"inch inches": 1, "ft foot feet": 12, "yd yard": 36, "mi mile": 63_360},
    {"mg": 1, "g gram": 1e3, "kg kilogram kilo": 1e6, "tonne ton": 1e9},
    {"oz ounce": 1, "lb pound": 16, "ton": 32_000},
    {"ml milliliter": 1, "l liter litre": 1e3},
    {"oz ounce": 1, "cup": 8, "pint": 16, "quart": 32, "gal gallon": 128},
    {"mb megabyte": 1, "gb gigabyte": 1e3, "tb": 1e6},
    {"": 1, "pair": 2, "dozen": 12, "k": 1000, **SCALES},
)
MEASURES = tuple(
    {name: size for names, size in dimension.items() for name in names.split(" ")}
    for dimension in _DIMENSIONS
)
"""Units that convert into each other, with their sizes."""
UNITS = frozenset(name for dimension in MEASURES for name in dimension if name) | {"mph", "kph"}


def singular(word: str) -> str:
    word = word.lower()
    return word if word in UNITS or len(word) < 3 else word.removesuffix("s")
