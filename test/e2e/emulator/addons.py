"""Add-ons and Pod Identity associations. Nothing is installed."""

import uuid

import jsonschema
import yaml
from moto.eks.models import Cluster

from base import Resource
from catalogue import ADDONS


def associate(cluster: Cluster, namespace: str, account: str, owner: str | None = None) -> dict:
    if (namespace, account) in cluster.associations:
        raise ValueError(f"{namespace}/{account} already has an association")
    identifier = "a-" + uuid.uuid4().hex[:17]
    cluster.associations[namespace, account] = {
        "clusterName": cluster.name, "namespace": namespace, "serviceAccount": account, "ownerArn": owner, "associationId": identifier,
        "associationArn": f"{cluster.arn.replace(':cluster/', ':podidentityassociation/')}/{identifier}",
    }
    return cluster.associations[namespace, account]


class Association(Resource):
    def create(self, properties: dict) -> None:
        self.cluster, self.key = self.eks.describe_cluster(properties["ClusterName"]), (properties["Namespace"], properties["ServiceAccount"])
        made = associate(self.cluster, *self.key)
        self.physical_resource_id = made["associationArn"]
        self.attributes = {"AssociationArn": made["associationArn"], "AssociationId": made["associationId"]}

    def delete(self, account: str, region: str) -> None:
        del self.cluster.associations[self.key]


class Addon(Resource):
    """Without a version it starts at the catalogue's default, and then stays where it is."""

    arn = version = None

    def check(self, properties: dict) -> None:
        self.cluster, self.name = self.eks.describe_cluster(properties["ClusterName"]), properties["AddonName"]
        if self.name not in ADDONS:
            raise NotImplementedError(f"the emulator's catalogue has no {self.name}")
        offered, version = ADDONS[self.name], properties.get("AddonVersion", self.version)
        self.namespace = properties.get("NamespaceConfig", {}).get("Namespace", offered.namespace)
        if self.arn is None and self.name in self.cluster.addons:
            raise ValueError(f"{self.name} is already installed")
        if version != self.version and version not in offered.offers(self.cluster.version):
            raise ValueError(f"{self.name} {version} is not offered for {self.cluster.version}")
        for problem in jsonschema.Draft6Validator(offered.schema).iter_errors(yaml.safe_load(properties.get("ConfigurationValues", "{}"))):
            raise ValueError(f"the schema of {self.name} refuses {problem.json_path}: {problem.message}")
        for key in self.wanted(properties):
            if key in self.cluster.associations and key not in self.owned():
                raise ValueError(f"{'/'.join(key)} already has an association")

    def wanted(self, properties: dict) -> list[tuple[str, str]]:
        return [(self.namespace, identity["ServiceAccount"]) for identity in properties.get("PodIdentityAssociations", [])]

    def owned(self) -> list[tuple[str, str]]:
        return [key for key, association in self.cluster.associations.items() if self.arn and association["ownerArn"] == self.arn]

    def create(self, properties: dict) -> None:
        self.physical_resource_id = f"{self.cluster.name}|{self.name}"
        self.arn = f"{self.cluster.arn.replace(':cluster/', ':addon/')}/{self.name}/{uuid.uuid4()}"
        self.attributes, self.version = {"Arn": self.arn}, ADDONS[self.name].default(self.cluster.version)

    def update(self, properties: dict) -> None:
        self.version = properties.get("AddonVersion", self.version)
        self.own(self.wanted(properties))
        self.cluster.addons[self.name] = {
            "addonName": self.name, "clusterName": self.cluster.name, "addonArn": self.arn, "addonVersion": self.version, "status": "ACTIVE",
            "configurationValues": properties.get("ConfigurationValues"), "serviceAccountRoleArn": properties.get("ServiceAccountRoleArn"),
            "podIdentityAssociations": [self.cluster.associations[key]["associationArn"] for key in self.owned()],
        }

    def own(self, wanted: list[tuple[str, str]]) -> None:
        for key in set(self.owned()) - set(wanted):
            del self.cluster.associations[key]
        for key in sorted(set(wanted) - set(self.owned())):
            associate(self.cluster, *key, self.arn)

    def delete(self, account: str, region: str) -> None:
        self.own([])
        del self.cluster.addons[self.name]
