"""A loopback server that speaks both chat APIs and misbehaves on request."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Seen:
    path: str
    headers: dict
    body: dict
    at: float = field(default_factory=time.monotonic)

    @property
    def prompt(self):
        return "\n".join(turn["content"] for turn in self.body["messages"])


@dataclass
class Fault:
    status: int
    message: str = "Something broke."
    headers: dict = field(default_factory=dict)
    body: object = None
    """The whole of the JSON, in place of an error that has only the message."""


@dataclass
class Stream:
    """Anthropic's events. `length` is the promised number of bytes, if more than are sent."""

    events: list
    length: int | None = None
    ending: str = ""


@dataclass
class CutOff:
    text: str


STALL, TRICKLE, HANG_UP, WEB_PAGE = (object() for _ in range(4))


class ChatServer(ThreadingHTTPServer):
    """`respond` maps a request to text, a `Fault`, a `CutOff`, a raw dict or a constant above."""

    request_queue_size = 1024

    def __init__(self, respond=lambda seen: "Hello."):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.seen = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        seen = Seen(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.seen.append(seen)
        action = self.server.respond(seen)
        if action is HANG_UP:
            self.close_connection = True
        elif action is STALL:
            self.server.closing.wait()
        elif action is TRICKLE:
            self._start(200, 10**6, {})
            while not self.server.closing.wait(0.05):
                self.wfile.write(b" ")
        elif action is WEB_PAGE:
            self._send(200, "<html>Sign in</html>", {"Content-Type": "text/html"})
        elif isinstance(action, Fault):
            error = action.body or {"error": {"message": action.message}}
            self._send(action.status, json.dumps(error), action.headers)
        elif isinstance(action, dict):
            self._send(200, json.dumps(action), {})
        elif isinstance(action, Stream):
            self._stream(action)
        else:
            cut = isinstance(action, CutOff)
            text = action.text if cut else action
            if not self.path.endswith("/messages"):
                self._send(200, json.dumps(completion(text, "length" if cut else "stop")), {})
            elif body.get("stream"):
                self._stream(Stream(events(text, "max_tokens" if cut else "end_turn")))
            else:
                self._send(200, json.dumps(message(text, "max_tokens" if cut else "end_turn")), {})

    def _stream(self, stream):
        text = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in stream.events)
        text += stream.ending
        self._start(200, stream.length or len(text), {"Content-Type": "text/event-stream"})
        self.wfile.write(text.encode())
        self.close_connection = stream.length is not None

    def _send(self, status, text, headers):
        self._start(status, len(text.encode()), headers)
        self.wfile.write(text.encode())

    def _start(self, status, length, headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(length))
        self.end_headers()

    def log_message(self, *_):
        pass


USAGE = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}


def completion(text, ending="stop", usage=USAGE, **fields):
    """The body of a reply from Chat Completions. `fields` go in its message."""
    turn = {"role": "assistant", "content": text, **fields}
    return {"choices": [{"index": 0, "message": turn, "finish_reason": ending}], "usage": usage}


def message(text, ending="end_turn", **usage):
    """The body of a reply from Anthropic."""
    thought = {"type": "thinking", "thinking": "Hm.", "signature": ""}
    return {
        "type": "message",
        "role": "assistant",
        "content": [thought, {"type": "text", "text": text}],
        "stop_reason": ending,
        "usage": {"input_tokens": 11, "output_tokens": 7, **usage},
    }


def events(text, ending="end_turn"):
    """The same reply as a stream."""
    start = message("", None, output_tokens=1) | {"content": []}
    deltas = [{"type": "text_delta", "text": part} for part in (text[:2], text[2:])]
    return [
        {"type": "message_start", "message": start},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": ending}, "usage": {"output_tokens": 7}},
        {"type": "message_stop"},
    ]
