"""The calls that read the catalogue."""

import json

from moto.core.responses import ActionResult
from moto.eks.exceptions import InvalidParameterException, ResourceNotFoundException
from moto.eks.responses import EKSResponse

import eks_routes
from catalogue import ADDONS, DEFAULT_MINOR, EXTENDED_SUPPORT, MINORS, Addon

# Only a call that asks for them gets these.
UNSUPPORTED = ["1.30"]


def describe_cluster_versions(call: EKSResponse) -> ActionResult:
    eks_routes.refuse(call, "clusterType", "status")
    named, wanted = call.querystring.get("clusterVersions"), call._get_param("versionStatus")
    found = []
    for minor in MINORS + (UNSUPPORTED if named or wanted or call._get_bool_param("includeAll") else []):
        status = "UNSUPPORTED" if minor in UNSUPPORTED else "EXTENDED_SUPPORT" if minor in EXTENDED_SUPPORT else "STANDARD_SUPPORT"
        if minor in (named or [minor]) and wanted in (None, status) and (minor == DEFAULT_MINOR or not call._get_bool_param("defaultOnly")):
            found.append({
                "clusterVersion": minor, "clusterType": "eks", "defaultVersion": minor == DEFAULT_MINOR, "kubernetesPatchVersion": minor + ".2",
                "versionStatus": status, "status": status.lower().replace("_", "-"),
            })
    return eks_routes.page(call, "clusterVersions", found)


def releases(addon: Addon, minors: list[str]) -> list[dict]:
    described = [{
        "addonVersion": version, "architecture": ["amd64", "arm64"], "requiresConfiguration": False, "requiresIamPermissions": bool(addon.service_accounts),
        "compatibilities": [
            {"clusterVersion": minor, "platformVersions": ["*"], "defaultVersion": version == addon.default(minor)}
            for minor in minors if version in addon.offers(minor)
        ],
    } for version in addon.versions]
    return [release for release in described if release["compatibilities"]]


def describe_addon_versions(call: EKSResponse) -> ActionResult:
    eks_routes.refuse(call, "types", "publishers", "owners")
    wanted, minor = call._get_param("addonName"), call._get_param("kubernetesVersion")
    return eks_routes.page(call, "addons", [
        {"addonName": name, "addonVersions": versions, "defaultNamespace": addon.namespace, "owner": "aws", "publisher": "eks"}
        for name, addon in ADDONS.items() if wanted in (None, name) and (versions := releases(addon, [minor] if minor else MINORS))
    ])


def describe_addon_configuration(call: EKSResponse) -> ActionResult:
    name, version = call._get_param("addonName"), call._get_param("addonVersion")
    if not name or not version:
        raise InvalidParameterException(message="addonName and addonVersion are required")
    if name not in ADDONS or version not in ADDONS[name].versions:
        raise ResourceNotFoundException(message=f"there is no {name} {version}")
    return ActionResult({
        "addonName": name, "addonVersion": version, "configurationSchema": json.dumps(ADDONS[name].schema),
        "podIdentityConfiguration": [{"serviceAccount": account, "recommendedManagedPolicies": []} for account in ADDONS[name].service_accounts],
    })


def install() -> None:
    eks_routes.add(describe_cluster_versions, describe_addon_versions, describe_addon_configuration)
