"""Cuts the answer to any call that botocore can page into smaller pages."""

import functools
import json
import re
import uuid
from collections.abc import Callable
from xml.etree import ElementTree

from werkzeug import Response

from calls import SERVICES, SESSION, Call, model_of

TOKEN = re.compile(r"page-[0-9a-f]{32}")
# The pages after the first, by action and token.
later: dict[tuple[str, str], tuple[str, str]] = {}

# Writes a page that has some of the items. Without a token it is the last, and keeps the one that moto gave.
Writer = Callable[[slice, str | None], str]


@functools.cache
def paginators(service: str) -> dict[str, dict]:
    return SESSION.get_component("data_loader").load_service_model(SERVICES[service], "paginators-1")["pagination"] if service != "sts" else {}


def read_json(body: str, items: str, token: str) -> tuple[int, Writer]:
    whole = json.loads(body)
    return len(whole.get(items, [])), lambda part, following: json.dumps({**whole, items: whole[items][part], token: following or whole.get(token)})


def read_xml(body: str, items: str, token: str, more: str | None) -> tuple[int, Writer]:
    root = ElementTree.fromstring(body)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    result = next((child for child in root if child.tag.endswith("Result")), root)  # EC2 has no wrapper
    members = result.findall(items + "/*")
    last = {name: result.findtext(name) for name in (token, more) if name}

    def write(part: slice, following: str | None) -> str:
        result.find(items)[:] = members[part]
        for name, text in last.items():
            result[:] = [child for child in result if child.tag != name]
            if following or text:
                ElementTree.SubElement(result, name).text = (following if name == token else "true") if following else text
        return ElementTree.tostring(root, "unicode")

    return len(members), write


def first(call: Call, answer: Response, size: int) -> Response:
    paginator = paginators(call.service).get(call.operation) if call.service in SERVICES else None
    if paginator is None or answer.status_code != 200:
        return answer
    model, body = model_of(call.service), answer.get_data(as_text=True)
    members = model.operation_model(call.operation).output_shape.members
    keys = paginator["result_key"], paginator["output_token"]
    if not all(isinstance(key, str) and key in members for key in keys):
        raise NotImplementedError(f"the emulator cannot page {call.action}")
    items, token = (members[key].serialization.get("name", key) for key in keys)
    count, write = read_json(body, items, token) if "json" in model.protocol else read_xml(body, items, token, paginator.get("more_results"))
    if count <= size:
        return answer
    following = None
    for start in reversed(range(size, count, size)):
        page, following = write(slice(start, start + size), following), f"page-{uuid.uuid4().hex}"
        later[call.action, following] = page, answer.content_type
    return Response(write(slice(size), following), content_type=answer.content_type)


def following(call: Call) -> Response | None:
    """Returns None unless the call has one of these tokens."""
    token = TOKEN.search(call.text)
    if token is None:
        return None
    if (call.action, token[0]) not in later:
        return call.error(400, "ValidationError", f"{token[0]} is not a token of {call.action}")
    page, content_type = later[call.action, token[0]]
    return Response(page, content_type=content_type)
