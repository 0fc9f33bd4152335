"""Which API serves a model's name. Keys and addresses come from the environment alone."""

import os
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from sidelemma.models.editor_route import AskEditor, EditorModel
from sidelemma.models.faults import KEY_VARIABLES
from sidelemma.models.protocol import Model, ModelUnusable

DEFAULT_MODEL = "claude-opus-5-5"


def _is_set(*variables: str) -> bool:
    return any(os.environ.get(name, "").strip() for name in variables)


@dataclass(frozen=True)
class Route:
    api: str
    """`anthropic`, `openai` or `editor`."""
    model: str

    @classmethod
    def of(cls, name: str) -> "Route":
        """A bare name is Anthropic's, unless only an OpenAI-compatible address is set."""
        api, _, model = name.partition(":")
        if model and api in ("anthropic", "openai", "editor"):
            return cls(api, model)
        default = cls("anthropic", name or DEFAULT_MODEL)
        is_local = name and _is_set("OPENAI_BASE_URL") and not default.is_open
        return cls("openai", name) if is_local else default

    @property
    def is_editors(self) -> bool:
        """The editor makes the calls, under the user's subscription. It needs no key."""
        return self.api == "editor"

    @property
    def key_variable(self) -> str:
        return f"{self.api.upper()}_API_KEY"

    @property
    def address_variable(self) -> str:
        return f"{self.api.upper()}_BASE_URL"

    @property
    def address(self) -> str:
        """Empty for the API's own."""
        return os.environ.get(self.address_variable, "").strip()

    @property
    def is_open(self) -> bool:
        """With what the environment holds."""
        if self.is_editors:
            return False
        other = "ANTHROPIC_AUTH_TOKEN" if self.api == "anthropic" else self.address_variable
        return _is_set(self.key_variable, other)

    @property
    def is_on_this_machine(self) -> bool:
        with suppress(ValueError):
            host = urlsplit(self.address).hostname or ""
            if host == "localhost":
                return True
            return (address := ip_address(host)).is_loopback or address.is_unspecified
        return False

    def connect(self, effort: str, ask_editor: AskEditor | None = None) -> Model:
        """Importing an SDK takes a second, so this is left until a call is made."""
        if self.is_editors:
            assert ask_editor
            return EditorModel(self.model, ask_editor)
        if self.api == "anthropic":
            from sidelemma.models.anthropic_route import AnthropicModel

            return AnthropicModel(self.model, effort)
        from sidelemma.models.openai_route import OpenAIModel

        return OpenAIModel(self.model, effort)

    def check_environment(self) -> None:
        if self.is_editors:
            return
        from httpx2 import URL, InvalidURL

        for name in (name for name in KEY_VARIABLES if name.startswith(self.api.upper())):
            key = os.environ.get(name, "")
            if not all("!" <= letter <= "~" for letter in key):
                raise ModelUnusable(
                    f"{name} holds a space, a line break or a foreign letter. Copy it again."
                )
        try:
            address = URL(os.environ.get(self.address_variable, "https://unset"))
        except InvalidURL:
            address = URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise ModelUnusable(
                f"{self.address_variable} must begin with http:// or https://. Fix it or unset it."
            )
