"""SARIF 2.1.0, for code scanning."""

import json
import re
from urllib.parse import quote

from sidelemma import __version__
from sidelemma.output.ci.notes import RULES, Note, Place, Report, from_root

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)


def _message(text: str) -> dict[str, str]:
    """In SARIF, `{0}` is a placeholder and `[a](b)` a link."""
    return {"text": re.sub(r"\](?=\()", r"\\]", text).replace("{", "{{").replace("}", "}}")}


def _location(place: Place) -> dict[str, object]:
    file = {"uri": quote(from_root(place.file), errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": place.line or 1, "startColumn": place.column or 1}
    location: dict[str, object] = {"physicalLocation": {"artifactLocation": file, "region": region}}
    if place.declaration:
        location["logicalLocations"] = [{"fullyQualifiedName": place.declaration}]
    return location


def _result(note: Note) -> dict[str, object]:
    subject = f"{note.place.declaration}: " if note.place.declaration else ""
    result: dict[str, object] = {
        "ruleId": note.rule,
        "ruleIndex": [*RULES].index(note.rule),
        "level": "note" if note.level == "notice" else note.level,
        "message": _message(subject + note.message),
        "locations": [_location(note.place)],
    }
    if note.chain:
        steps = [
            {"location": _location(place) | {"message": _message(place.declaration or place.file)}}
            for place in (note.place, *note.chain)
        ]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    return result


def sarif(report: Report) -> str:
    rules = [{"id": name, "shortDescription": {"text": text}} for name, text in RULES.items()]
    run = {
        "tool": {"driver": {"name": "sidelemma", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": report.exit_code < 2}],
        "columnKind": "unicodeCodePoints",
        "results": [*map(_result, report.notes)],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"
