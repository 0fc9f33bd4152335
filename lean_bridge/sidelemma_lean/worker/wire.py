"""Between the worker's JSON and the back end's plain data."""

from dataclasses import replace
from typing import Any

from sidelemma_lean import assistance, backend
from sidelemma_lean.declarations import Vertex
from sidelemma_lean.source.layout import theorem_text
from sidelemma_lean.source.text import Edit, Position, Snapshot, Span

Json = dict[str, Any]


def place(snapshot: Snapshot, offset: int) -> Json:
    position = snapshot.position(offset)
    return {"line": position.line, "column": position.column - 1}


def policy(value: backend.Policy) -> Json:
    return {
        "allowNative": value.allow_native,
        "avoid": list(value.avoid_tactics),
        "isBlueprint": value.is_blueprint,
    }


def exploration(value: backend.Exploration) -> Json:
    return {
        "token": value.token,
        "policy": policy(value.policy),
        "closers": value.closers,
        "outright": value.outright,
        "banned": value.banned,
        "reserved": " " + " ".join(value.reserved),
    }


def ends(snapshot: Snapshot, within: Span) -> Json:
    return {"from": place(snapshot, within.start), "through": place(snapshot, within.stop)}


def limits(value: backend.Limits) -> Json:
    return {"ms": max(0, round(value.seconds * 1000)), "heartbeats": value.heartbeats}


def fill(value: backend.Fill, allowed: backend.Policy) -> Json:
    stop = value.edit.span.start + len(value.lemmas) + len(value.edit.text)
    offsets = {
        "start": stop - len(value.edit.text.lstrip()),
        "stop": stop,
        "commandStart": value.hole.command.start + len(value.lemmas),
    }
    places = {key: place(value.result, offset) for key, offset in offsets.items()}
    return {"text": value.result.text, "policy": policy(allowed), **places}


def position(data: Json) -> Position:
    return Position(data["line"], data["column"] + 1)


def span(snapshot: Snapshot, start: Json, stop: Json) -> Span:
    return Span(snapshot.offset(position(start)), snapshot.offset(position(stop)))


def message(data: Json) -> backend.Message:
    return backend.Message(position(data["position"]), data["text"], data.get("severity", "error"))


def hole(snapshot: Snapshot, data: Json) -> backend.Hole:
    return backend.Hole(
        snapshot,
        span(snapshot, data["start"], data["stop"]),
        span(snapshot, data["commandStart"], data["commandStop"]),
        data["declaration"],
        data["parent"],
        data["isTactic"],
        data["role"],
        data["goals"],
        message(data["cause"]) if data["cause"] else None,
        data["isInGrind"],
    )


def description(data: Json) -> backend.Description:
    return backend.Description(
        data["text"], data["pinned"], frozenset(data["constants"]), tuple(data["tactics"])
    )


def _proof(data: Json) -> backend.FoundProof:
    lemmas = tuple(backend.FoundLemma(**one) for one in data["lemmas"])
    return backend.FoundProof(data["script"], lemmas)


def explored(data: Json) -> backend.Explored:
    return backend.Explored(data["stop"], tuple(map(_proof, data["proofs"])))


def partial(data: Json) -> backend.Partial:
    proof = _proof(data["proof"])
    lemmas = tuple(map(theorem_text, proof.lemmas))
    return backend.Partial(proof.script, tuple(data["goals"]), lemmas)


def lifted(data: Json) -> backend.Lifted:
    cases = {one["name"]: backend.Case(tuple(one["tags"]), one["owner"]) for one in data["cases"]}
    return backend.Lifted(_proof(data["proof"]), cases)


def vertex(data: Json) -> Vertex:
    return Vertex(
        id=data["id"],
        name=data["name"],
        kind=data["kind"],
        is_private=data["isPrivate"],
        module=data["module"],
        ranges=tuple(map(position, data["ranges"] or ())),
        docstring=(data["docstring"] or "").strip(),
        has_sorry=data["hasSorry"],
        is_native=data["isNative"],
        is_hidden=data["isHidden"],
        failure=data["failure"],
        statement_uses=tuple(data["statement"]),
        proof_uses=tuple(data["proof"]),
    )


def counterexample(data: Json) -> backend.Counterexample:
    found = data["found"]
    values = tuple((name, value) for name, value in found["values"])
    facts = (found["script"], found["isApproximate"], tuple(found["sides"]))
    return backend.Counterexample(data["scope"], values, *facts)


def footing(data: Json) -> backend.Footing:
    return backend.Footing(*(frozenset(data[key]) for key in ("axioms", "native", "sorries")))


def evidence(data: Json) -> backend.Evidence:
    return backend.Evidence(
        footing(data["footing"]),
        footing(data["gained"]),
        tuple(data["warnings"]),
        frozenset(data["refuted"]),
    )


def judgement(data: Json) -> backend.Judgement:
    declarations = tuple(
        backend.Comparison(
            entry["name"],
            entry["line"],
            entry["wasOpen"],
            entry["isUnsafe"],
            entry["change"],
            footing(entry["before"]),
            footing(entry["after"]),
        )
        for entry in data["declarations"]
    )
    return backend.Judgement(declarations, frozenset(data["newAxioms"]))


def outlined(text: Snapshot, data: Json) -> assistance.Outlined:
    return assistance.Outlined(
        data["kind"],
        data["name"],
        data["docstring"],
        signature=text[span(text, data["signature"], data["value"])],
        value=text[span(text, data["value"], data["stop"])].rstrip(),
        column=data["value"]["column"],
    )


def problem(snapshot: Snapshot, data: Json) -> assistance.Problem:
    return assistance.Problem(
        snapshot.offset(position(data["position"])),
        data["text"],
        data["isSyntax"],
        data["goals"],
        _edit(snapshot, data["mend"]) if data["mend"] else None,
    )


def _edit(snapshot: Snapshot, data: Json) -> Edit:
    return Edit(span(snapshot, data["start"], data["stop"]), data["text"])


def _own_problem(snapshot: Snapshot, data: Json) -> assistance.Problem:
    claims = tuple(
        assistance.Claim(span(snapshot, one["start"], one["stop"]), _edit(snapshot, one["hole"]))
        for one in data["claims"]
    )
    stop = snapshot.offset(position(data["stop"]))
    return replace(problem(snapshot, data["problem"]), stop=stop, claims=claims)


def fault(snapshot: Snapshot, data: Json) -> assistance.Fault:
    problems = (_own_problem(snapshot, one) for one in data["problems"])
    return assistance.Fault(
        snapshot,
        span(snapshot, data["start"], data["stop"]),
        data["name"],
        data["isTheorem"],
        snapshot.offset(position(data["value"])) if data["value"] else None,
        tuple(sorted(problems, key=lambda problem: problem.offset)),
        data["refused"],
    )


def setting(snapshot: Snapshot, data: Json) -> assistance.Setting:
    commands = tuple(
        assistance.Command(span(snapshot, entry["start"], entry["stop"]), entry["bearing"])
        for entry in data["commands"]
    )
    return assistance.Setting(
        data["version"], commands, tuple(data["imported"]), tuple(data["premises"])
    )


def evaluated(data: Json) -> backend.Evaluated | backend.Rejection:
    if "value" not in data:
        return backend.Rejection(data.get("failed", "out of time"))
    return backend.Evaluated(data["value"]["holds"], footing(data["value"]["footing"]))
