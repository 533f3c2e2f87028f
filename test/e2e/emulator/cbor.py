"""The Go SDK speaks CBOR to the tagging API, and moto only JSON. That API has no times or blobs, so the two map directly."""

import io
import json
import re
import struct
from collections.abc import Callable

from botocore.parsers import RpcV2CBORParser
from werkzeug import Request, Response

PATH = re.compile(r"/service/(ResourceGroupsTaggingAPI\w*)/operation/(\w+)")


def head(major_type: int, length: int) -> bytes:
    return struct.pack(">BQ", major_type << 5 | 27, length)


def encode(value: dict | list | str | int | bool) -> bytes:
    match value:
        case bool():
            return b"\xf5" if value else b"\xf4"
        case int() if value >= 0:
            return head(0, value)
        case str():
            return head(3, len(value.encode())) + value.encode()
        case list():
            return head(4, len(value)) + b"".join(map(encode, value))
        case dict():
            fields = [encode(key) + encode(field) for key, field in value.items() if field is not None]
            return head(5, len(fields)) + b"".join(fields)
    raise NotImplementedError(f"the emulator cannot write {value!r} as CBOR")


def translate(request: Request, serve: Callable[[Request], Response]) -> Response:
    """Passes any other request on as it is."""
    match = PATH.fullmatch(request.path)
    if match is None:
        return serve(request)
    body = json.dumps(RpcV2CBORParser().parse_data_item(io.BufferedReader(io.BytesIO(request.get_data())))).encode()
    answer = serve(Request(request.environ | {
        "PATH_INFO": "/", "RAW_URI": "/", "HTTP_X_AMZ_TARGET": f"{match[1]}.{match[2]}",
        "CONTENT_TYPE": "application/x-amz-json-1.1", "CONTENT_LENGTH": str(len(body)), "wsgi.input": io.BytesIO(body),
    }))
    return Response(encode(json.loads(answer.get_data())), answer.status_code, {"smithy-protocol": "rpc-v2-cbor"}, content_type="application/cbor")
