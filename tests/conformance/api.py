"""A small client of the API server."""
import http.client
import json
import socket
import ssl
import threading
import time

from conformance.programs import Failure

# Only to end a hang.
TIMEOUT_SECONDS = 120
# The API server closes a connection that has been idle for 90 s.
IDLE_SECONDS = 60
MERGE_PATCH = "application/strategic-merge-patch+json"
CONNECTION_ERRORS = (OSError, http.client.HTTPException)


class Refused(Failure):
    def __init__(self, status, request, body):
        super().__init__(f"{status}: {request}: {body}")
        self.status = status
        self.body = body

    @property
    def reason(self):
        return json.loads(self.body)["reason"]


def path_of(item, resource):
    """The address of an object of the core group."""
    metadata = item["metadata"]
    scope = f"/namespaces/{metadata['namespace']}" if "namespace" in metadata else ""
    return f"/api/v1{scope}/{resource}/{metadata['name']}"


def has_condition(item, kind):
    conditions = item.get("status", {}).get("conditions", [])
    return any(entry["type"] == kind and entry["status"] == "True" for entry in conditions)


class Api:
    """Threads may share one: each gets a connection of its own."""

    def __init__(self, port, certificate, token, agent):
        self.port = port
        self.tls = ssl.create_default_context(cafile=certificate)
        self.headers = {"Authorization": f"Bearer {token}", "User-Agent": agent}
        self.local = threading.local()

    def connect(self, timeout=TIMEOUT_SECONDS):
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls, timeout=timeout)
        connection.connect()
        connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return connection

    def request(self, method, path, body=None, content_type="application/json"):
        payload = None if body is None else json.dumps(body).encode()
        connection = getattr(self.local, "connection", None)
        if not connection or time.monotonic() - self.local.used > IDLE_SECONDS:
            connection = self.connect()
        self.local.connection = None
        connection.request(method, path, payload, {**self.headers, "Content-Type": content_type})
        response = connection.getresponse()
        text = response.read().decode()
        self.local.connection, self.local.used = connection, time.monotonic()
        if response.status >= 300:
            raise Refused(response.status, f"{method} {path}", text)
        return json.loads(text) if text.startswith("{") else text

    def get(self, path):
        return self.request("GET", path)

    def create(self, path, item):
        return self.request("POST", path, item)

    def patch(self, path, change):
        return self.request("PATCH", path, change, MERGE_PATCH)

    def delete(self, path, **options):
        return self.request("DELETE", path, options)

    def watch(self, path, version):
        connection = self.connect(timeout=None)
        try:
            connection.request("GET", f"{path}?watch=1&resourceVersion={version}", headers=self.headers)
            for line in connection.getresponse():
                yield json.loads(line)
        finally:
            connection.close()


class Mirror:
    """The objects of one resource, which a thread keeps up to date until `stopping` is set."""

    def __init__(self, api, path, stopping):
        self.objects = {}
        threading.Thread(target=self.follow, args=(api, path, stopping), daemon=True).start()

    def get(self, name, namespace=None):
        return self.objects.get((namespace, name))

    def all(self):
        return list(self.objects.values())

    def follow(self, api, path, stopping):
        def key(item):
            return item["metadata"].get("namespace"), item["metadata"]["name"]

        while not stopping.is_set():
            try:
                listing = api.get(path)
                self.objects = {key(item): item for item in listing["items"]}
                for event in api.watch(path, listing["metadata"]["resourceVersion"]):
                    if event.get("type") in ("ADDED", "MODIFIED"):
                        self.objects[key(event["object"])] = event["object"]
                    elif event.get("type") == "DELETED":
                        self.objects.pop(key(event["object"]), None)
            except (Refused, ValueError, *CONNECTION_ERRORS):
                pass  # List again, as any client does when its watch breaks.
            stopping.wait(0.2)
