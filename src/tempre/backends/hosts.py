"""Where an API model's requests go, with which key, and whether notes may go there."""

import ipaddress
import os
from dataclasses import dataclass

from tempre.config import Config, Model
from tempre.errors import TempreError

OPENAI = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Endpoint:
    """An API's base URL and host.

    The client is always given this URL, so it never reads another from the environment.
    """

    url: str
    host: str

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"


def endpoint(model: Model) -> Endpoint:
    """Return the validated base URL of an API model: its own, OPENAI_BASE_URL, or OpenAI's."""
    # The client's own parser, since parsers disagree on the host of an odd URL.
    from httpx2 import URL, InvalidURL

    place = f"the {'base_url' if model.base_url else 'OPENAI_BASE_URL'} of '{model.id}'"
    try:
        url = URL((model.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI).strip())
    except InvalidURL:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise TempreError(f"{place} is not a URL like http://localhost:8000/v1")
    if url.userinfo or url.query or url.fragment:
        raise TempreError(
            f"{place} has a user name, '?' or '#'; remove that part, and put any key into the "
            "environment variable that 'api_key_env' names"
        )
    return Endpoint(str(url).rstrip("/"), url.host)


def key_variable(model: Model) -> str | None:
    """Return the name of the environment variable with the model's API key, if it has one.

    OpenAI's key goes to another `base_url` only if the config says so.
    """
    return model.api_key_env or (None if model.base_url else "OPENAI_API_KEY")


def api_key(model: Model) -> str | None:
    """Read the model's API key from the environment, and fail if a required one is missing."""
    variable = key_variable(model)
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not key and (model.api_key_env or not endpoint(model).is_loopback):
        raise TempreError(f"'{model.id}' needs its key in the environment variable {variable}")
    if not (key.isascii() and key.isprintable()):
        raise TempreError(
            f"the key in the environment variable {variable} holds characters that no key has, "
            "such as a line break or an accent; set it again"
        )
    return key or None


def guard(settings: Config, remedy: str = "give the dataset 'allow_hosts: [{}]'") -> None:
    """Raise an error if a model would send restricted notes to a host that is not allowed.

    Loopback is always allowed, and other hosts only if the dataset names them.
    """
    for name, model in settings.models.items():
        if model.has_weights or (target := endpoint(model)).is_loopback:
            continue
        for title, dataset in settings.datasets.items():
            if not (dataset.is_public or target.host in dataset.allow_hosts):
                raise TempreError(
                    f"the model '{name}' would send the restricted dataset '{title}' to "
                    f"{target.host}; if its terms permit that, {remedy.format(target.host)}"
                )
