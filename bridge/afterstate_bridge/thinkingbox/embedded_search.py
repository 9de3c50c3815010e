"""Replaces the Typesense client, as far as the benchmark's servers use it.

Documents stay in the episode's own process and are sent with each query to afterstate, which ranks them. An episode
that never searches sends nothing, and one that is killed leaves nothing behind.
"""

import json
from http.client import HTTPConnection
from importlib import import_module
from urllib.parse import urlsplit

from ..channel import Json


class Documents(list[Json]):
    def create(self, document: Json) -> Json:
        self.append(document)
        return document


class Collection:
    def __init__(self, name: str, store: dict[str, Documents]) -> None:
        self._name = name
        self._store = store

    @property
    def documents(self) -> Documents:
        if self._name not in self._store:
            raise import_module("typesense.exceptions").ObjectNotFound(404, "Not Found")
        return self._store[self._name]

    def retrieve(self) -> Json:
        return {"name": self._name, "num_documents": len(self.documents)}

    def delete(self) -> Json:
        description = self.retrieve()
        del self._store[self._name]
        return description


class Collections:
    def __init__(self) -> None:
        self._store: dict[str, Documents] = {}

    def __getitem__(self, name: str) -> Collection:
        return Collection(name, self._store)

    def create(self, schema: Json) -> Json:
        self._store.setdefault(schema["name"], Documents())
        return schema


class MultiSearch:
    def __init__(self, url: str, collections: Collections) -> None:
        self._url = urlsplit(url)
        self._collections = collections

    def perform(self, search_queries: Json, common_params: Json | None = None) -> Json:
        return {"results": [self._search({**(common_params or {}), **own}) for own in search_queries["searches"]]}

    def _search(self, query: Json) -> object:
        body = json.dumps({"query": query, "documents": self._collections[query["collection"]].documents})
        connection = HTTPConnection(self._url.netloc)
        try:
            connection.request("POST", self._url.path, body.encode())
            response = connection.getresponse()
            if response.status != 200:
                raise RuntimeError(f"The embedded search refused the query: {response.read().decode()}")
            return json.load(response)
        finally:
            connection.close()


class EmbeddedClient:
    def __init__(self, url: str, collections: Collections) -> None:
        self.collections = collections
        self.multi_search = MultiSearch(url, collections)
