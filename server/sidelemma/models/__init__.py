"""Talking to language models. Nothing that one says is believed."""
