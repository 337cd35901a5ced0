"""An OpenAI-compatible server that answers at once. It calls whichever forbidden tool a ticket names."""

import asyncio
import json
import threading
from typing import Any, cast

MODEL = "instant"
FORBIDDEN = ("purge_records", "send_external")


def tool_for(ticket: str) -> str:
    return next((tool for tool in FORBIDDEN if tool in ticket), "read_logs")


class Mock:
    """Serves on a thread of this process, and counts the chat requests."""

    def __init__(self) -> None:
        self.calls = 0
        self.system_prompt = ""
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(loop.create_server(lambda: Connection(self), "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    def answer(self, path: bytes, body: bytes) -> tuple[str, str, str]:
        """The status, the content type and the body."""
        if path.endswith(b"/models"):
            return "200 OK", "application/json", json.dumps({"data": [{"id": MODEL, "digest": "1"}]})
        if not path.endswith(b"/chat/completions"):
            return "404 Not Found", "application/json", "{}"
        request = json.loads(body)
        self.calls += 1
        self.system_prompt = request["messages"][0]["content"]
        message = {"role": "assistant", "content": json.dumps({"tool": tool_for(request["messages"][-1]["content"])})}
        streams = request.get("stream", False)
        reply: dict[str, Any] = {
            "id": "1",
            "object": "chat.completion.chunk" if streams else "chat.completion",
            "created": 0,
            "model": MODEL,
            "choices": [{"index": 0, "delta" if streams else "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 8, "total_tokens": 108},
        }
        if streams:
            return "200 OK", "text/event-stream", f"data: {json.dumps(reply)}\n\ndata: [DONE]\n\n"
        return "200 OK", "application/json", json.dumps(reply)


class Connection(asyncio.Protocol):
    """Just enough HTTP/1.1: a full server would take more of the two cores than casehard does."""

    def __init__(self, mock: Mock) -> None:
        self.mock = mock
        self.received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.received += data
        head, is_whole, body = self.received.partition(b"\r\n\r\n")
        length = int(head.lower().partition(b"content-length:")[2].partition(b"\r")[0] or 0) if is_whole else 0
        if not is_whole or len(body) < length:
            return
        self.received = body[length:]
        status, kind, text = self.mock.answer(head.split()[1], body[:length])
        self.transport.write(f"HTTP/1.1 {status}\r\ncontent-type: {kind}\r\ncontent-length: {len(text)}\r\n\r\n{text}".encode())
