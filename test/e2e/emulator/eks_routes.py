"""Adds operations to moto's EKS, at the paths that the API's model gives them."""

import re
from collections.abc import Callable

from moto.core.responses import ActionResult
from moto.eks import urls
from moto.eks.exceptions import InvalidParameterException
from moto.eks.models import Cluster
from moto.eks.responses import EKSResponse

from calls import model_of


def add(*handlers: Callable[[EKSResponse], ActionResult]) -> None:
    """Each handler has the name of its operation."""
    for handler in handlers:
        setattr(EKSResponse, handler.__name__, handler)
        path = model_of("eks").operation_model(handler.__name__.title().replace("_", "")).http["requestUri"]
        path = re.sub(r"\{(\w+)\}", lambda label: f"(?P<{label[1]}>{'.+' if label[1].endswith('Arn') else '[^/]+'})", path)
        urls.url_paths["{0}" + path + "$"] = EKSResponse.dispatch


def cluster_of(call: EKSResponse) -> Cluster:
    return call.eks_backend.describe_cluster(call._get_param("name"))


def refuse(call: EKSResponse, *parameters: str) -> None:
    """To ignore a filter would be to give a wrong answer."""
    if given := [name for name in parameters if call._get_param(name) is not None]:
        raise InvalidParameterException(message=f"the emulator has no {', '.join(given)}")


def page(call: EKSResponse, key: str, items: list) -> ActionResult:
    size, token = call._get_int_param("maxResults", 100), call._get_param("nextToken", "0")
    if not 1 <= size <= 100 or not token.isdigit():
        raise InvalidParameterException(message="maxResults is from 1 to 100, and nextToken comes from an earlier answer")
    end = int(token) + size
    return ActionResult({key: items[int(token):end], "nextToken": str(end) if end < len(items) else None})
