"""As little of a client for Kubernetes as the example needs: requests, and caches that follow a watch."""
import base64
import json
import os
import ssl
import threading
from collections.abc import Callable
from http.client import HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Any

Object = dict[str, Any]


class Refused(Exception):
    def __init__(self, status: Object) -> None:
        super().__init__(status["message"])
        self.reason = status.get("reason")


class Client:
    """Reads a kubeconfig that is in JSON, as Trawl's is."""

    def __init__(self) -> None:
        config = json.loads(Path(os.environ["KUBECONFIG"]).read_text())
        cluster = config["clusters"][0]["cluster"]
        authority = base64.b64decode(cluster["certificate-authority-data"]).decode()
        context = ssl.create_default_context(cadata=authority)
        self.connection = HTTPSConnection(cluster["server"].removeprefix("https://"), context=context)
        self.headers = {"Authorization": f"Bearer {config['users'][0]['user']['token']}",
                        "Content-Type": "application/json"}

    def open(self, method: str, path: str, body: Object | None = None) -> HTTPResponse:
        self.connection.request(method, path, json.dumps(body) if body else None, self.headers)
        response = self.connection.getresponse()
        if response.status >= 300:
            raise Refused(json.load(response))
        return response

    def call(self, method: str, path: str, body: Object | None = None) -> Object:
        answer: Object = json.load(self.open(method, path, body))
        return answer


class Cache:
    def __init__(self, path: str, on_event: Callable[[], None]) -> None:
        self.path = path
        client = Client()
        listing = client.call("GET", f"{path}?resourceVersion=0")
        self.objects = {item["metadata"]["name"]: item for item in listing["items"]}
        version = listing["metadata"]["resourceVersion"]
        events = client.open("GET", f"{path}?watch=1&resourceVersion={version}")
        threading.Thread(target=self.follow, args=(events, on_event), daemon=True).start()

    def follow(self, events: HTTPResponse, on_event: Callable[[], None]) -> None:
        for event in map(json.loads, events):
            name = event["object"]["metadata"]["name"]
            if event["type"] == "DELETED":
                del self.objects[name]
            else:
                self.objects[name] = event["object"]
            on_event()

    def all(self) -> list[Object]:
        return list(self.objects.values())
