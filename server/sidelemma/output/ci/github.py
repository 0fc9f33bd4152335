"""Annotations, as the workflow commands of GitHub Actions."""

from sidelemma.output.ci.notes import Note, Report, from_root

_IN_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_TEXT | str.maketrans({":": "%3A", ",": "%2C"})


def _command(note: Note) -> str:
    place = note.place
    properties = {
        "file": from_root(place.file),
        "line": place.line,
        "col": place.column,
        "title": f"sidelemma: {note.title}",
    }
    listed = ",".join(f"{k}={str(v).translate(_IN_PROPERTY)}" for k, v in properties.items() if v)
    return f"::{note.level} {listed}::{note.message.translate(_IN_TEXT)}\n"


def annotations(report: Report) -> str:
    return "".join(map(_command, report.notes)) + f"sidelemma {report.command}: {report.summary}\n"
