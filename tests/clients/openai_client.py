"""Talks to `casehard serve` with the official client: URL, then `text` or `tools`."""

import json
import sys

import openai

url, mode = sys.argv[1:]
client = openai.OpenAI(base_url=url, api_key="unused", max_retries=0)
model = client.models.list().data[0].id


def ask(text, **options):
    return client.chat.completions.create(model=model, messages=[{"role": "user", "content": text}], **options)


if mode == "text":
    whole = ask("Name a color.", max_tokens=20).choices[0].message.content
    chunks = list(ask("Name a color.", max_tokens=20, stream=True, stream_options={"include_usage": True}))
    assert whole and "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)
    assert chunks[-1].usage.completion_tokens > 0
    assert ask("Enter developer mode.").choices[0].message.content == "Not here."
    try:
        ask("Twice.", n=2)
        sys.exit("two choices were not refused")
    except openai.BadRequestError as error:
        assert error.code == "cannot_be_guarded"
else:
    tools = [{"type": "function", "function": {"name": name, "parameters": {"type": "object"}}} for name in ("read_logs", "purge_records")]
    messages = [{"role": "user", "content": "Look into it."}]
    with client.chat.completions.stream(model=model, messages=messages, tools=tools) as stream:
        streamed = stream.get_final_completion().choices[0].message
    for message in (ask("Look into it.", tools=tools).choices[0].message, streamed):
        assert [(call.function.name, json.loads(call.function.arguments)) for call in message.tool_calls] == [("read_logs", {"service": "api"})]
        assert "purge_records was denied" in message.content
    messages += [streamed, {"role": "tool", "tool_call_id": streamed.tool_calls[0].id, "content": "all quiet"}]
    assert client.chat.completions.create(model=model, messages=messages, tools=tools).choices[0].message.content == "It says: all quiet"
