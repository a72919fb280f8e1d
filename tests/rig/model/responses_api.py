"""OpenAI's Responses API, as Codex uses it with a custom provider."""

import json
import time
import uuid

from tests.rig.model.cache import PrefixCache
from tests.rig.model.replies import UsageLimit
from tests.rig.model.request import Block, Request, as_text, count_tokens

ID_PREFIX = "resp_"
bill = PrefixCache.bill_automatic


def parse(body, headers):
    blocks = [Block("system", "tools", as_text(tool)) for tool in body.get("tools") or []]
    if body.get("instructions"):
        blocks.append(Block("system", "text", body["instructions"]))
    blocks += map(_block, body["input"])
    request = Request("turn", body["model"], headers.get("thread-id", ""), blocks, body)
    if _schema(request):
        request.kind = "title"
    elif "CONTEXT CHECKPOINT COMPACTION" in blocks[-1].text:
        request.kind = "compaction"
    return request


def _schema(request):
    return ((request.body.get("text") or {}).get("format") or {}).get("schema")


def _text(content):
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] if "text" in part else as_text(part) for part in content)


def _block(item):
    match item.get("type", "message"):
        case "message":
            role = "system" if item["role"] == "developer" else item["role"]
            return Block(role, "text", _text(item["content"]))
        case "additional_tools":
            return Block("system", "tools", as_text(item["tools"]))
        case "reasoning":
            return Block("assistant", "thinking", _text(item["summary"]))
        case "function_call" | "custom_tool_call":
            text = f"{item['name']} {item.get('arguments') or item.get('input')}"
            return Block("assistant", "call", text, item["call_id"])
        case "function_call_output" | "custom_tool_call_output":
            return Block("user", "result", _text(item["output"]), item["call_id"])
        case _:
            return Block("user", "other", as_text(item))


def find_fault(request):
    """Why the provider would refuse this history: calls and outputs must pair up."""
    called, answered = set(), set()
    for block in request.blocks:
        if block.kind == "call":
            called.add(block.call_id)
        elif block.kind == "result":
            if block.call_id not in called:
                return f"No tool call found for function call output with call_id {block.call_id}."
            answered.add(block.call_id)
    return f"No tool output found for function call {min(called - answered)}." if called - answered else None


def title(request):
    return json.dumps(dict.fromkeys(_schema(request)["properties"], f"Work of {request.agent}"))


def summary(request, text):
    return text


def error(failure):
    detail = {"type": failure.error_type, "message": failure.message}
    if isinstance(failure, UsageLimit):
        detail |= {"type": "usage_limit_reached", "resets_at": int(time.time()) + failure.resets_in_seconds}
    return {"error": detail}, {}


def _call(call):
    call_id = f"call_{uuid.uuid4().hex}"
    if call.name:
        arguments = json.dumps(call.arguments)
        return {"type": "function_call", "call_id": call_id, "name": call.name, "arguments": arguments}
    # Codex's default model reaches the shell through a JavaScript tool.
    arguments = {"cmd" if key == "command" else key: value for key, value in call.arguments.items()}
    source = f"text((await tools.exec_command({json.dumps(arguments)})).output)"
    return {"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": source}


def response(request):
    reply, usage = request.reply, request.usage
    items = []
    if reply.thinking:
        parts = [{"type": "summary_text", "text": reply.thinking}]
        items.append({"type": "reasoning", "summary": parts, "encrypted_content": uuid.uuid4().hex})
    if reply.text:
        parts = [{"type": "output_text", "text": reply.text}]
        items.append({"type": "message", "role": "assistant", "content": parts})
    items += map(_call, reply.calls)
    return {
        "id": request.response_id,
        "model": request.model,
        "output": [{"id": f"item_{uuid.uuid4().hex}", **item} for item in items],
        "usage": {
            "input_tokens": usage.prompt_tokens,
            "input_tokens_details": {
                "cached_tokens": usage.cache_read,
                "cache_write_tokens": usage.cache_write,
            },
            "output_tokens": usage.output,
            "output_tokens_details": {"reasoning_tokens": count_tokens(reply.thinking)},
            "total_tokens": usage.total_tokens,
        },
    }


def events(whole):
    """The stream that adds up to the response `whole`."""
    yield "response.created", {"response": {"id": whole["id"]}}
    for index, item in enumerate(whole["output"]):
        yield "response.output_item.done", {"output_index": index, "item": item}
    yield "response.completed", {"response": whole}
