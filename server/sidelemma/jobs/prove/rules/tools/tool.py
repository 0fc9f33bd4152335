"""What a tool is made of, and how a call becomes text whatever goes wrong."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError

from sidelemma_lean.errors import SidelemmaError
from sidelemma_prompts import clipped

Place = TypeVar("Place")

_LONGEST_RESULT = 12_000


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class Tool(Generic[Place]):
    name: str
    description: str
    arguments: type[Arguments]
    run: Callable[[Place, Any], Awaitable[str]]
    hidden: tuple[str, ...] = ("hole",)
    """Arguments that are not offered. Only the agent's holes have numbers; MCP's go by line."""
    is_remote: bool = False
    """Each call sends its arguments to a service."""

    @property
    def schema(self) -> dict[str, Any]:
        """llama.cpp compiles this to a grammar, and refuses most patterns and long lengths.

        Some providers refuse a type that may be null, so such an argument is only optional.
        """
        schema = self.arguments.model_json_schema()
        for name in self.hidden:
            schema["properties"].pop(name, None)
        fields = list(schema["properties"].values())
        for field in (field for field in fields if field.get("default", "") is None):
            field |= field.pop("anyOf")[0]
            del field["default"]
        for part in (schema, *fields, *(field.get("items", {}) for field in fields)):
            for key in ("title", "pattern", "maxLength"):
                part.pop(key, None)
        return schema

    async def call(self, place: Place, arguments: object) -> tuple[str, bool]:
        """The answer, and whether it is an error."""
        try:
            text = await self.run(place, self.arguments.model_validate(arguments))
        except ValidationError as error:
            faults = [
                f"{'.'.join(map(str, e['loc'])) or 'input'}: {e['msg']}" for e in error.errors()
            ]
            return clipped(f"Bad arguments for {self.name}. {'; '.join(faults)}.", 1_000), True
        except SidelemmaError as error:
            return clipped(str(error), _LONGEST_RESULT), True
        return text.strip() or "Nothing.", False


def tools(*functions: Callable[[Place, Any], Awaitable[str]]) -> tuple[Tool[Place], ...]:
    """A function's name, its docstring and its parameter `given` are all that a caller sees."""
    return tuple(
        Tool(f.__name__, " ".join((f.__doc__ or "").split()), get_type_hints(f)["given"], f)
        for f in functions
    )
