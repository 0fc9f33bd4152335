"""A blueprint as HTML with no script: a whole page, or the part that an editor shows."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from sidelemma.api import Blueprint
from sidelemma.output.blueprint.picture import BOX_HEIGHT, picture
from sidelemma.output.blueprint.shown import drawn, remark, summary, title

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _render(template: str, blueprint: Blueprint, **values: object) -> str:
    links = drawn(blueprint)
    return _TEMPLATES.get_template(template).render(
        title=title(blueprint),
        root=None if blueprint.document else blueprint.root,
        nodes={node.name: node for node in blueprint.nodes},
        numbers={node.name: number for number, node in enumerate(blueprint.nodes)},
        links=links,
        picture=picture(links),
        height=BOX_HEIGHT,
        summary=summary(blueprint, len(links)),
        remark=remark,
        **values,
    )


def page(blueprint: Blueprint) -> str:
    return _render("page.html", blueprint, has_buttons=False) + "\n"


def view(blueprint: Blueprint, has_buttons: bool) -> dict[str, str]:
    style = _TEMPLATES.get_template("style.css").render()
    return {"html": _render("graph.html", blueprint, has_buttons=has_buttons), "style": style}
