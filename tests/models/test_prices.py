"""Prices are only looked up here. No address in this file is called."""

import pytest

from sidelemma.api import ModelUnusable
from sidelemma.models.prices import price_of
from sidelemma.models.routes import DEFAULT_MODEL, Route


@pytest.mark.parametrize(
    "name", [DEFAULT_MODEL, "claude-opus-4-8", "claude-haiku-4-5-20251001", "openai:gpt-5"]
)
def test_a_makers_own_models_have_prices(name):
    price = price_of(Route.of(name), {})
    assert 0 < price.cache_read < price.input <= price.cache_write < price.output


def test_an_open_model_costs_what_the_service_at_the_address_charges(monkeypatch):
    route = Route("openai", "deepseek-v4-pro")
    monkeypatch.setenv("OPENAI_BASE_URL", "https://api.deepseek.com")
    assert price_of(route, {}).output > 0
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:8080/v1")
    assert price_of(route, {}).output == 0
    monkeypatch.setenv("OPENAI_BASE_URL", "https://example.invalid/v1")
    with pytest.raises(ModelUnusable, match="is unknown"):
        price_of(route, {})


def test_a_gateway_is_taken_to_charge_the_makers_price(monkeypatch):
    listed = price_of(Route.of(DEFAULT_MODEL), {})
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:4000")
    assert price_of(Route("openai", DEFAULT_MODEL), {}) == listed


def test_a_long_prompt_gets_the_dearer_rate():
    route = Route.of("claude-haiku-5-5")
    assert price_of(route, {}, 150_000).output > price_of(route, {}, 50_000).output


def test_the_users_price_comes_first():
    own = {DEFAULT_MODEL: {"input": 1, "output": 2}}
    assert price_of(Route.of(DEFAULT_MODEL), own).output == 2
