"""Stands in for the Typesense client: the calls that the lending server makes, sent to the configured node."""

import json
from types import SimpleNamespace
from urllib.parse import urlencode
from urllib.request import Request, urlopen


class Collections:
    def __init__(self, post):
        self.post = post

    def create(self, schema):
        return self.post("collections", schema)

    def __getitem__(self, name):
        return SimpleNamespace(
            documents=SimpleNamespace(create=lambda row: self.post(f"collections/{name}/documents", row))
        )


class Client:
    def __init__(self, config):
        def post(path, body):
            url = "{protocol}://{host}:{port}/".format(**config["nodes"][0]) + path
            return json.load(
                urlopen(Request(url, json.dumps(body).encode(), {"x-typesense-api-key": config["api_key"]}))
            )

        self.collections = Collections(post)
        self.multi_search = SimpleNamespace(
            perform=lambda body, shared: post(f"multi_search?{urlencode(shared)}", body)
        )
