"""Names a request as IAM would, and words an error in its service's protocol."""

import functools
import io
import json
import re
from dataclasses import dataclass
from urllib.parse import parse_qs
from xml.sax.saxutils import escape

import botocore.session
from botocore.model import ServiceModel
from werkzeug import Request, Response

# The services that take faults: botocore's name for each prefix of IAM.
SERVICES = {name: name for name in ("autoscaling", "cloudformation", "ec2", "eks", "iam", "logs", "ssm", "sts")} | {
    "servicequotas": "service-quotas", "tag": "resourcegroupstaggingapi",
}
SESSION = botocore.session.get_session()


@functools.cache
def model_of(service: str) -> ServiceModel:
    return SESSION.get_service_model(SERVICES[service])


def is_action(action: str) -> bool:
    service, _, operation = action.partition(":")
    return service in SERVICES and operation in model_of(service).operation_names


@functools.cache
def routes(service: str) -> list[tuple[re.Pattern, str]]:
    model = model_of(service)
    https = {name: model.operation_model(name).http for name in model.operation_names}
    return [(re.compile(http["method"] + " " + re.sub(r"\{\w+\}", "[^/]+", http["requestUri"])), name) for name, http in https.items()]


@dataclass(frozen=True)
class Call:
    service: str
    operation: str
    text: str  # the query string and the body

    @property
    def action(self) -> str:
        return f"{self.service}:{self.operation}"

    def error(self, status: int, code: str, message: str) -> Response:
        protocol = model_of(self.service).protocol
        if protocol == "rest-json":
            return Response(json.dumps({"message": message}), status, {"x-amzn-ErrorType": code}, content_type="application/json")
        if protocol == "json":
            return Response(json.dumps({"__type": code, "message": message}), status, content_type="application/x-amz-json-1.1")
        fields = f"<Code>{code}</Code><Message>{escape(message)}</Message>"
        if protocol == "ec2":
            return Response(f"<Response><Errors><Error>{fields}</Error></Errors></Response>", status, content_type="text/xml")
        return Response(f"<ErrorResponse><Error><Type>Sender</Type>{fields}</Error></ErrorResponse>", status, content_type="text/xml")


def identify(request: Request) -> Call:
    """A call of another service goes by its method, which no policy allows."""
    signed = re.search(r"/([^/]+)/aws4_request", request.headers.get("Authorization", ""))
    service = signed[1].replace("tagging", "tag") if signed else "unsigned"
    if service not in SERVICES:
        return Call(service, request.method, "")
    body = request.get_data()
    request.environ["wsgi.input"] = io.BytesIO(body)  # moto reads it again
    protocol = model_of(service).protocol
    if protocol == "json":
        operation = request.headers.get("X-Amz-Target", "").rpartition(".")[2]
    elif protocol == "rest-json":
        target = request.method + " " + request.environ["RAW_URI"].partition("?")[0]
        operation = next((name for route, name in routes(service) if route.fullmatch(target)), "")
    else:
        operation = parse_qs(body.decode()).get("Action", [""])[0]
    return Call(service, operation or request.method, f"{request.query_string.decode()} {body.decode()}")
