"""Anthropic's Messages API, as Claude Code and Pi use it."""

import json
import time
import uuid

from tests.rig.model.cache import FIVE_MINUTES, ONE_HOUR, PrefixCache
from tests.rig.model.replies import UsageLimit
from tests.rig.model.request import Block, Request, as_text

ID_PREFIX = "msg_"
bill = PrefixCache.bill_marked


def parse(body, headers):
    blocks = [Block("system", "tools", _unmarked(t), cache_seconds=_mark(t)) for t in body.get("tools", [])]
    for message in [{"role": "system", "content": body.get("system", [])}, *body["messages"]]:
        blocks += [_block(message["role"], part) for part in _parts(message)]
    # Claude Code's attribution line varies between requests and is not part of the prompt.
    blocks = [block for block in blocks if not block.text.startswith("x-anthropic-billing-header")]
    request = Request("turn", body["model"], headers.get("x-claude-code-session-id", ""), blocks, body)
    request.kind = _kind(request)
    return request


def _parts(message):
    content = message.get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _mark(part):
    if control := part.get("cache_control"):
        return ONE_HOUR if control.get("ttl") == "1h" else FIVE_MINUTES
    return None


def _unmarked(part):
    return as_text({key: value for key, value in part.items() if key != "cache_control"})


def _block(role, part):
    match part["type"]:
        case "text" | "thinking" as kind:
            fields = (kind, part[kind])
        case "tool_use":
            fields = ("call", f"{part['name']} {as_text(part['input'])}", part["id"])
        case "tool_result":
            text = "\n".join(item.get("text") or _unmarked(item) for item in _parts(part))
            fields = ("result", text, part["tool_use_id"])
        case _:
            fields = ("other", _unmarked(part))
    return Block(role, *fields, cache_seconds=_mark(part))


def _kind(request):
    if request.body.get("max_tokens") == 1:
        return "refresh"
    if not request.body.get("tools"):
        return "compaction" if "summariz" in as_text(request.body.get("system", ""))[:300] else "title"
    prompt = "\n".join(block.text for block in request.messages[-3:] if block.kind == "text")
    if "<summary> block" in prompt:
        return "compaction"
    return "suggestion" if "SUGGESTION MODE" in prompt else "turn"


def find_fault(request):
    """Why the provider would refuse this history: results must open the message that follows their calls."""
    awaited = set()
    for block in request.messages:
        if block.kind == "result":
            if block.call_id not in awaited:
                return f"unexpected `tool_use_id` found in `tool_result` blocks: {block.call_id}"
            awaited.remove(block.call_id)
        elif block.kind == "call":
            awaited.add(block.call_id)
        elif awaited and block.role == "user":
            break
    if awaited:
        return f"`tool_use` ids were found without `tool_result` blocks immediately after: {sorted(awaited)}"
    return None


def title(request):
    return json.dumps({"title": f"Work of {request.agent}"})


def summary(request, text):
    """Claude Code wants its summary in tags. Pi's request has no tools, and takes plain text."""
    return f"<summary>{text}</summary>" if request.body.get("tools") else text


def error(failure):
    headers = {} if failure.status >= 500 else {"x-should-retry": "false"}
    if isinstance(failure, UsageLimit):
        headers |= {
            "anthropic-ratelimit-unified-status": "rejected",
            "anthropic-ratelimit-unified-representative-claim": "five_hour",
            "anthropic-ratelimit-unified-reset": int(time.time()) + failure.resets_in_seconds,
        }
    return {"type": "error", "error": {"type": failure.error_type, "message": failure.message}}, headers


def response(request):
    reply, usage = request.reply, request.usage
    content = []
    if reply.thinking:
        content.append({"type": "thinking", "thinking": reply.thinking, "signature": uuid.uuid4().hex})
    if reply.text:
        content.append({"type": "text", "text": reply.text})
    shell_tool = "Bash" if request.cli == "claude" else "bash"
    for call in reply.calls:
        name, call_id = call.name or shell_tool, f"toolu_{uuid.uuid4().hex}"
        content.append({"type": "tool_use", "id": call_id, "name": name, "input": call.arguments})
    return {
        "id": request.response_id,
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": content,
        "stop_reason": "tool_use" if reply.calls else "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": usage.input,
            "cache_read_input_tokens": usage.cache_read,
            "cache_creation_input_tokens": usage.cache_write + usage.cache_write_1h,
            "cache_creation": {
                "ephemeral_5m_input_tokens": usage.cache_write,
                "ephemeral_1h_input_tokens": usage.cache_write_1h,
            },
            "output_tokens": usage.output,
            "service_tier": "standard",
        },
    }


def events(message):
    """The stream that adds up to `message`."""
    opening = {**message, "content": [], "stop_reason": None}
    yield "message_start", {"message": {**opening, "usage": {**message["usage"], "output_tokens": 1}}}
    for index, part in enumerate(message["content"]):
        if part["type"] == "tool_use":
            empty = {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(part["input"])}]
        else:
            empty = {key: "" for key in part if key != "type"}
            deltas = [{"type": f"{key}_delta", key: part[key]} for key in empty]
        yield "content_block_start", {"index": index, "content_block": {**part, **empty}}
        for delta in deltas:
            yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield "message_delta", {"delta": ending, "usage": {"output_tokens": message["usage"]["output_tokens"]}}
    yield "message_stop", {}
