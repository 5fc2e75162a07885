"""A fake cloud that keeps volumes, as the helper of test.yaml.

POST /KEY gives the volume that was made for that key, or a new one. DELETE /NAME removes one, and DELETE /
all. GET / lists them.
"""
import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

volumes: dict[str, str] = {}


class Cloud(BaseHTTPRequestHandler):
    def answer(self, value: object) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self) -> None:
        self.answer({"volumes": sorted(volumes.values())})

    def do_POST(self) -> None:
        self.answer(volumes.setdefault(self.path, f"volume-{len(volumes) + 1}"))

    def do_DELETE(self) -> None:
        for key, name in list(volumes.items()):
            if self.path in ("/", f"/{name}"):
                del volumes[key]
        self.answer(None)


HTTPServer(("127.0.0.1", int(os.environ["TRAWL_HELPER_PORT"])), Cloud).serve_forever()
