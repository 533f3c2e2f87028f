"""EKS's insights. A cluster has none until a test gives it some."""

import uuid

from moto.core.responses import ActionResult
from moto.eks.exceptions import InvalidParameterException
from moto.eks.models import eks_backends
from moto.eks.responses import EKSResponse

import eks_routes
from calls import model_of

# What each filter compares, and the shape that lists its values.
FILTERS = {
    "categories": (lambda insight: insight["category"], "Category"),
    "statuses": (lambda insight: insight["insightStatus"]["status"], "InsightStatusValue"),
    "kubernetesVersions": (lambda insight: insight["kubernetesVersion"], None),
}


def require(name: str, values: list[str]) -> None:
    shape = FILTERS[name][1]
    if shape and (unknown := [value for value in values if value not in model_of("eks").shape_for(shape).enum]):
        raise InvalidParameterException(message=f"{name} cannot be {', '.join(unknown)}")


def summary(name: str, version: str, status: str, reason: str = "", category: str = "UPGRADE_READINESS") -> dict:
    require("statuses", [status])
    require("categories", [category])
    return {"id": str(uuid.uuid4()), "name": name, "category": category, "kubernetesVersion": version, "insightStatus": {"status": status, "reason": reason}}


def replace(account: str, region: str, cluster: str, insights: list[dict]) -> None:
    eks_backends[account][region].describe_cluster(cluster).insights = [summary(**insight) for insight in insights]


def list_insights(call: EKSResponse) -> ActionResult:
    found = eks_routes.cluster_of(call).insights
    for name, values in call._get_param("filter", {}).items():
        require(name, values)
        found = [insight for insight in found if not values or FILTERS[name][0](insight) in values]
    return eks_routes.page(call, "insights", found)


def install() -> None:
    eks_routes.add(list_insights)
