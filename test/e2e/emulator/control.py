"""The paths under /_emulator, through which a test sets what no API of AWS's can. CONTRIBUTING.md lists them."""

import json
import os
from collections.abc import Callable

from moto.core import DEFAULT_ACCOUNT_ID
from moto.eks.exceptions import EKSError
from werkzeug import Request, Response

import cbor
import insights
import quotas
from faults import Faults, Gate

# No bucket can have this name.
PREFIX = "/_emulator/"


def command(gate: Gate, request: Request) -> list[dict] | None:
    account, region = os.environ.get("MOTO_ACCOUNT_ID", DEFAULT_ACCOUNT_ID), os.environ.get("AWS_REGION", "us-east-1")
    match request.method, *request.path.removeprefix(PREFIX).split("/"):
        case "PUT", "faults":
            gate.switch(Faults(**json.loads(request.get_data())))
        case "GET", "calls":
            return list(gate.log)
        case "DELETE", "calls":
            gate.log.clear()
        case "PUT", "insights", cluster:
            insights.replace(account, region, cluster, json.loads(request.get_data()))
        case "PUT", "quotas", service, code:
            quotas.apply(service, code, float(request.get_data()))
        case _:
            raise ValueError(f"the emulator has no {request.method} {request.path}")
    return None


def around(moto: Callable) -> Callable:
    gate = Gate(moto)

    def application(environ: dict, start_response: Callable):
        request = Request(environ)
        if not request.path.startswith(PREFIX):
            return cbor.translate(request, gate.serve)(environ, start_response)
        try:
            answer = Response(json.dumps(command(gate, request)) + "\n", content_type="application/json")
        except (AttributeError, EKSError, TypeError, ValueError) as mistake:
            answer = Response(f"{mistake}\n", 400)
        return answer(environ, start_response)

    return application
