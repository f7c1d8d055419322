"""An HTTP server and an SMTP server on loopback, which keep what they are sent."""

import email
import email.policy
import json
from base64 import b64decode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Event, Thread


class Http(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        if status == 200:
            self.server.received.append(message | {"path": self.path, "login": self.headers["Authorization"]})
        self.server.answering.wait(60)
        self.send_response(status)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")

    def log_message(self, *arguments):
        pass


class Smtp(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 loopback\r\n")
        for line in self.rfile:
            verb = line[:4].upper()
            if verb == b"AUTH":
                self.server.logins.append(b64decode(line.split()[2]).decode().split("\0")[1:])
            elif verb == b"DATA":
                self.wfile.write(b"354 go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(email.message_from_bytes(content, policy=email.policy.default))
            replies = {b"EHLO": b"250-loopback\r\n250 AUTH PLAIN", b"AUTH": b"235 ok", b"QUIT": b"221 bye"}
            self.wfile.write(replies.get(verb, b"250 ok") + b"\r\n")


@contextmanager
def receiving(handler):
    with ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.received, server.statuses, server.logins, server.answering = [], [], [], Event()
        server.port = server.server_address[1]
        server.url = f"http://127.0.0.1:{server.port}"
        server.answering.set()
        Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()
