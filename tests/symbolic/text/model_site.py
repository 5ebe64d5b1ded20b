"""A server on loopback that stands in for Stanza's site and for Hugging Face's hub."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "1" * 40


class ModelSite(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.files = {}  # their bytes, by their path
        self.cut_short = set()  # paths, of which only half is sent
        self.requests = []

    def publish_stanza(self, folder, edit=lambda english: None):
        """Serve a folder of models, whose listing may be edited first."""
        from stanza.resources.common import DEFAULT_RESOURCES_VERSION

        listing = json.loads((folder / "resources.json").read_text()) | {"url": self.address + "/{lang}/{filename}"}
        for path in folder.glob("en/*/*.pt"):
            self.files[f"/{path.relative_to(folder)}"] = content = path.read_bytes()
            listing["en"][path.parent.name][path.stem] = {"md5": hashlib.md5(content).hexdigest()}
        edit(listing["en"])
        self.listing = f"/resources_{DEFAULT_RESOURCES_VERSION}.json"
        self.files[self.listing] = json.dumps(listing).encode()

    def publish_transformer(self, folder, name):
        self.files |= {
            f"/{name}/resolve/{revision}/{path.name}": path.read_bytes()
            for path in folder.iterdir()
            for revision in ("main", COMMIT)
        }
        tree = [{"type": "file", "path": path.name, "size": 1, "oid": COMMIT} for path in folder.iterdir()]
        for revision in ("main", COMMIT):
            self.files[f"/api/models/{name}/tree/{revision}"] = json.dumps(tree).encode()
        for ending in ("", "/revision/main"):
            self.files[f"/api/models/{name}{ending}"] = json.dumps({"id": name, "sha": COMMIT}).encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.requests.append(path)
        content = self.server.files.get(path, b"")
        if path in self.server.cut_short:  # as a proxy may, with no sign but the checksum
            content = content[: len(content) // 2]
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", len(content))
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header(
            *(("ETag", hashlib.md5(content).hexdigest()) if content else ("X-Error-Code", "EntryNotFound"))
        )
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
