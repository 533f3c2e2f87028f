"""What moto lacks of EKS's API for the contents of a cluster."""

from moto.core.responses import ActionResult, EmptyResult
from moto.ec2.models import ec2_backends
from moto.eks.exceptions import InvalidParameterException, InvalidRequestException, ResourceInUseException, ResourceNotFoundException
from moto.eks.models import Cluster, EKSBackend, Nodegroup
from moto.eks.responses import EKSResponse

import eks_routes
from eks_routes import cluster_of, page


def admit(cluster: Cluster, principal: str, kind: str) -> dict:
    """EKS adds an entry for a role of its nodes where there is none, after which declaring one fails."""
    return cluster.access_entries.setdefault(principal, {"clusterName": cluster.name, "principalArn": principal, "type": kind})


def entries_of(call: EKSResponse) -> dict[str, dict]:
    cluster = cluster_of(call)
    if cluster.access_config["authenticationMode"] == "CONFIG_MAP":
        raise InvalidRequestException(message=f"the authentication mode of {cluster.name} has no access entries")
    return cluster.access_entries


def entry_of(call: EKSResponse) -> dict:
    entries, principal = entries_of(call), call._get_param("principalArn")
    if principal not in entries:
        raise ResourceNotFoundException(message=f"{principal} has no access entry")
    return entries[principal]


def create_access_entry(call: EKSResponse) -> ActionResult:
    if (principal := call._get_param("principalArn")) in entries_of(call):
        raise ResourceInUseException(message=f"{principal} already has an access entry")
    entry = admit(cluster_of(call), principal, call._get_param("type", "STANDARD"))
    entry.update(username=call._get_param("username"), kubernetesGroups=call._get_param("kubernetesGroups", []))
    return ActionResult({"accessEntry": entry})


def describe_access_entry(call: EKSResponse) -> ActionResult:
    return ActionResult({"accessEntry": entry_of(call)})


def delete_access_entry(call: EKSResponse) -> ActionResult:
    del entries_of(call)[entry_of(call)["principalArn"]]
    return EmptyResult()


def list_access_entries(call: EKSResponse) -> ActionResult:
    eks_routes.refuse(call, "associatedPolicyArn")
    return page(call, "accessEntries", sorted(entries_of(call)))


def list_nodegroups(call: EKSResponse) -> ActionResult:
    """moto's own answers 500 for a cluster that does not exist, as does its list of Fargate profiles."""
    return page(call, "nodegroups", sorted(cluster_of(call).nodegroups))


def list_fargate_profiles(call: EKSResponse) -> ActionResult:
    return page(call, "fargateProfileNames", sorted(cluster_of(call).fargate_profiles))


def list_addons(call: EKSResponse) -> ActionResult:
    return page(call, "addons", sorted(cluster_of(call).addons))


def describe_addon(call: EKSResponse) -> ActionResult:
    addons, name = cluster_of(call).addons, call._get_param("addonName")
    if name not in addons:
        raise ResourceNotFoundException(message=f"{name} is not installed")
    return ActionResult({"addon": addons[name]})


def list_pod_identity_associations(call: EKSResponse) -> ActionResult:
    return page(call, "associations", [
        association for association in cluster_of(call).associations.values()
        if all(call._get_param(key) in (None, association[key]) for key in ("namespace", "serviceAccount"))
    ])


def resized(size: dict[str, int], change: dict[str, int]) -> dict[str, int]:
    """What a change leaves out stays, and must still fit."""
    size = size | change
    if not 0 <= size["minSize"] <= size["desiredSize"] <= size["maxSize"] or size["maxSize"] < 1:
        raise InvalidParameterException(message="a desired size of {desiredSize} is not from {minSize} to {maxSize}".format(**size))
    return size


def equip(cluster: Cluster, backend: EKSBackend) -> Cluster:
    """Adds what EKS gives every cluster, whether or not a stack created it."""
    ec2, network = ec2_backends[backend.account_id][backend.region_name], cluster.resources_vpc_config
    cluster.access_entries, cluster.addons, cluster.associations, cluster.insights = {}, {}, {}, []
    cluster.access_config, cluster.deletion_protection = {"authenticationMode": "API_AND_CONFIG_MAP"}, False
    cluster.security_group = ec2.create_security_group(f"eks-cluster-sg-{cluster.name}", "made by EKS", ec2.get_subnet(network["subnetIds"][0]).vpc_id)
    network.update(clusterSecurityGroupId=cluster.security_group.id, vpcId=cluster.security_group.vpc_id)
    return cluster


def install() -> None:
    create, configure = EKSBackend.create_cluster, EKSBackend.update_nodegroup_config

    def update_nodegroup_config(backend: EKSBackend, cluster_name: str, nodegroup_name: str, scaling_config: dict | None, **others) -> dict:
        group: Nodegroup = backend.describe_nodegroup(cluster_name, nodegroup_name)
        return configure(backend, cluster_name, nodegroup_name, scaling_config=scaling_config and resized(group.scaling_config, scaling_config), **others)

    EKSBackend.create_cluster = lambda backend, *args, **kwargs: equip(create(backend, *args, **kwargs), backend)
    EKSBackend.update_nodegroup_config = update_nodegroup_config
    eks_routes.add(
        create_access_entry, describe_access_entry, delete_access_entry, list_access_entries,
        list_nodegroups, list_fargate_profiles, list_addons, describe_addon, list_pod_identity_associations,
    )
