"""Points the Typesense client at the search that afterstate chose, in place of the address written into a server."""

import os
from importlib import import_module, util
from urllib.parse import urlsplit

from ..channel import Json
from .embedded_search import Collections, EmbeddedClient


def _redirect_config(config: Json) -> Json:
    url = urlsplit(os.environ["AFTERSTATE_TYPESENSE_URL"])
    secure = url.scheme == "https"
    host = f"[{url.hostname}]" if ":" in (url.hostname or "") else url.hostname
    node = {
        "protocol": url.scheme,
        "host": host,
        "port": url.port or (443 if secure else 80),
        "path": url.path.rstrip("/"),
    }
    return {
        **config,
        "nodes": [node],
        "api_key": os.environ.get("AFTERSTATE_TYPESENSE_KEY") or config.get("api_key"),
        # Loading the certificate store takes longer than a whole episode's calls, and plain HTTP has no use for it.
        **({} if secure else {"verify": False}),
    }


def redirect_typesense() -> None:
    if util.find_spec("typesense") is None:
        return
    module = import_module("typesense")
    real = module.Client
    collections = Collections()

    def client(config_dict: Json, *arguments: object, **options: object) -> object:
        if url := os.environ.get("AFTERSTATE_SEARCH_URL"):
            return EmbeddedClient(url, collections)
        return real(_redirect_config(config_dict), *arguments, **options)

    vars(module)["Client"] = client
