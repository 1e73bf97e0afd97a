"""The languages whose sentences can be found. They are those of E3C."""

from typing import Literal, get_args

Language = Literal["English", "French", "Italian", "Spanish", "Basque"]
LANGUAGE_CODES = dict(zip(get_args(Language), ("en", "fr", "it", "es", "eu"), strict=True))
