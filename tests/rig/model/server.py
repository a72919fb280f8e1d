"""One HTTP server on loopback that answers Claude Code, Codex and Pi."""

import contextlib
import dataclasses
import json
import threading
import time
import traceback
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.rig.model import messages_api, responses_api
from tests.rig.model.account import Account
from tests.rig.model.cache import PrefixCache
from tests.rig.model.replies import Failure, Held, Reply

APIS = {"/v1/messages": messages_api, "/v1/responses": responses_api}
SUMMARY = "The user and the agent worked on the project. Nothing is left open."


class ModelServer:
    """`clock` gives the seconds by which the cache ages. `advance()` moves it on."""

    def __init__(self, clock=time.time):
        self.requests = []
        self.crashes = []  # tracebacks from the server or a scripted function
        self._clock = clock
        self._skipped_seconds = 0
        self._cache = PrefixCache()
        self._accounts = []
        self._owners = {}  # session -> account
        self._holds = []
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        for hold in self._holds:
            hold.release()
        self._http.shutdown()
        self._http.server_close()

    def advance(self, seconds):
        self._skipped_seconds += seconds

    def open_account(self, name, cli, key, cwd=""):
        self._accounts.append(account := Account(name, cli, key, cwd))
        return account

    def answer(self, api, raw, headers):
        """Record a request, and decide its reply and usage."""
        request = api.parse(json.loads(raw), headers)
        request.raw, request.headers = raw, headers
        request.at = self._clock() + self._skipped_seconds
        with self._lock:
            account = self._find_account(request)
            request.agent, request.cli = account.name, account.cli
            self.requests.append(request)
            account.received.append(request)
            fault = api.find_fault(request)
            step = Failure(fault, 400) if fault else account.next_step(request.kind)
        request.reply = reply = self._resolve(step, request, api)
        if isinstance(reply, Reply):
            with self._lock:
                usage = api.bill(self._cache, request.model, request.blocks, request.at)
            request.response_id = api.ID_PREFIX + uuid.uuid4().hex
            request.usage = dataclasses.replace(usage, output=reply.tokens)
        request.status = reply.status if isinstance(reply, Failure) else 200
        return request

    def _find_account(self, request):
        """By API key. Panes that share Codex's daemon share its key, so their threads are told apart."""
        key = request.headers.get("x-api-key") or request.headers["authorization"].removeprefix("Bearer ")
        accounts = [account for account in self._accounts if account.key == key]
        if not accounts:
            raise LookupError(f"No account has the key {key!r}")
        if len(accounts) == 1:
            account = accounts[0]
        else:
            new_text, text = request.new_text, request.text
            account = max(
                accounts,
                key=lambda candidate: (
                    self._owners.get(request.session) is candidate,
                    bool(candidate.expected_prompt) and candidate.expected_prompt in new_text,
                    f"<cwd>{candidate.cwd}</cwd>" in text,
                ),
            )
        self._owners[request.session] = account
        if request.kind == "turn":
            account.expected_prompt = None
        return account

    def _resolve(self, step, request, api):
        while callable(step) or isinstance(step, Held):
            if callable(step):
                step = step(request)
            else:
                self._holds.append(step)
                step.request = request
                step.released.wait()
                step = step.step
        if step is None and request.kind == "title":
            step = api.title(request)
        elif step is None:
            step = {"compaction": SUMMARY, "suggestion": "run the tests"}.get(request.kind, "Done.")
        if isinstance(step, Failure) and step.status is None:
            # After a 4xx, Claude Code tries again with fewer features and then with other models.
            status = 500 if request.cli == "claude" else 400
            return dataclasses.replace(
                step, status=status, headers={"x-should-retry": "false"} | step.headers
            )
        if isinstance(step, str):
            return Reply(api.summary(request, step) if request.kind == "compaction" else step)
        return step


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._send(404, "{}")

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"]))
        if len(raw) < int(self.headers["content-length"]):
            return  # the agent was ended while it sent this
        api = APIS.get(urlsplit(self.path).path)
        if api is None:
            self._send(404, "{}")
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            request = self.server.model.answer(api, raw, headers)
        except Exception as error:
            self.server.model.crashes.append(traceback.format_exc())
            self._fail(api, Failure(f"The stand-in crashed: {error!r}", 400))
            return
        if isinstance(request.reply, Failure):
            self._fail(api, request.reply)
        elif request.body.get("stream"):
            stream = "".join(
                f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n"
                for name, fields in api.events(api.response(request))
            )
            self._send(200, stream, {"content-type": "text/event-stream"})
        else:
            self._send(200, json.dumps(api.response(request)))

    def _fail(self, api, failure):
        body, headers = api.error(failure)
        self._send(failure.status, json.dumps(body), headers | failure.headers)

    def _send(self, status, text, headers=None):
        data = text.encode()
        standard = {
            "content-type": "application/json",
            "content-length": len(data),
            "request-id": f"req_{uuid.uuid4().hex}",
        }
        with contextlib.suppress(ConnectionError):  # the agent was interrupted
            self.send_response(status)
            for name, value in (standard | (headers or {})).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)
