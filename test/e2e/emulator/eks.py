"""EKS's resource types, which moto's CloudFormation lacks."""

import automode
import images
import securitygroups
from base import Resource, as_map
from eks_api import admit, resized

SERVICE_RANGE_IPV6 = "fd00:1234:5678::/108"


def api_shape(value):
    """Turns CloudFormation's PascalCase keys into the EKS API's camelCase."""
    if isinstance(value, dict):
        return {key[0].lower() + key[1:]: api_shape(element) for key, element in value.items()}
    return [api_shape(element) for element in value] if isinstance(value, list) else value


class Cluster(Resource):
    known = {
        "Name", "Version", "RoleArn", "ResourcesVpcConfig", "KubernetesNetworkConfig", "BootstrapSelfManagedAddons", "ComputeConfig", "StorageConfig",
        "AccessConfig", "DeletionProtection",
        # Only recorded:
        "EncryptionConfig", "Logging", "Tags", "UpgradePolicy",
    }
    deployed: dict | None = None

    def check(self, properties: dict) -> None:
        automode.check(self.deployed, properties)
        if role := properties.get("ComputeConfig", {}).get("NodeRoleArn"):
            self.iam.get_role_by_arn(role)

    def create(self, properties: dict) -> None:
        self.physical_resource_id = name = properties["Name"]
        network = properties["ResourcesVpcConfig"]
        self.iam.get_role_by_arn(properties["RoleArn"])
        self.cluster = self.eks.create_cluster(name, properties["RoleArn"], api_shape(network))
        self.attributes = {
            "Arn": self.cluster.arn,
            "Endpoint": self.cluster.endpoint,
            "ClusterSecurityGroupId": self.cluster.security_group.id,
            "CertificateAuthorityData": self.cluster.certificate_authority["data"],
            "OpenIdConnectIssuerUrl": self.cluster.identity["oidc"]["issuer"],
            "KubernetesNetworkConfig.ServiceIpv6Cidr": SERVICE_RANGE_IPV6,
        }

    def update(self, properties: dict) -> None:
        cluster, self.deployed = self.cluster, properties
        cluster.version = properties["Version"]
        cluster.resources_vpc_config = {
            **api_shape(properties["ResourcesVpcConfig"]), "clusterSecurityGroupId": cluster.security_group.id, "vpcId": cluster.security_group.vpc_id,
        }
        cluster.kubernetes_network_config = {"ipFamily": "ipv4"} | api_shape(properties.get("KubernetesNetworkConfig", {}))
        cluster.access_config |= api_shape(properties.get("AccessConfig", {}))
        cluster.deletion_protection = properties.get("DeletionProtection", False)
        cluster.compute_config, cluster.storage_config = api_shape(properties.get("ComputeConfig")), api_shape(properties.get("StorageConfig"))
        if role := properties.get("ComputeConfig", {}).get("NodeRoleArn"):
            admit(cluster, role, "EC2")

    def delete(self, account: str, region: str) -> None:
        if self.cluster.deletion_protection:
            raise ValueError(f"{self.cluster.name} has deletion protection")
        if self.cluster.fargate_profiles:
            raise ValueError(f"{self.cluster.name} still has Fargate profiles")
        self.eks.delete_cluster(self.cluster.name)
        securitygroups.delete_unused(self.ec2, self.cluster.security_group)


class AccessEntry(Resource):
    def create(self, properties: dict) -> None:
        self.cluster, self.principal = self.eks.describe_cluster(properties["ClusterName"]), properties["PrincipalArn"]
        if self.principal in self.cluster.access_entries:
            raise ValueError(f"{self.principal} already has an access entry")
        admit(self.cluster, self.principal, properties.get("Type", "STANDARD"))
        self.physical_resource_id = f"{self.principal}|{self.cluster.name}"

    def update(self, properties: dict) -> None:
        self.cluster.access_entries[self.principal].update(username=properties.get("Username"), kubernetesGroups=properties.get("KubernetesGroups", []))

    def delete(self, account: str, region: str) -> None:
        self.cluster.access_entries.pop(self.principal, None)  # someone may have deleted it through the API


class Nodegroup(Resource):
    deployed: dict = {}

    def create(self, properties: dict) -> None:
        cluster, role = properties["ClusterName"], properties["NodeRole"]
        self.iam.get_role_by_arn(role)
        for subnet in properties["Subnets"]:
            self.ec2.get_subnet(subnet)
        name = properties.get("NodegroupName", self.physical_resource_id)
        size = self.size_in(properties)
        self.nodegroup = self.eks.create_nodegroup(
            cluster, role, name, properties["Subnets"], resized({"desiredSize": size["minSize"]}, size), version=self.eks.describe_cluster(cluster).version,
            instance_types=properties.get("InstanceTypes"),
            ami_type=properties.get("AmiType", "CUSTOM"), capacity_type=properties.get("CapacityType"),
        )
        admit(self.eks.describe_cluster(cluster), role, "EC2_WINDOWS" if self.nodegroup.ami_type.startswith("WINDOWS") else "EC2_LINUX")
        self.physical_resource_id = f"{cluster}/{name}"
        self.attributes = {"Arn": self.nodegroup.arn, "NodegroupName": name}

    def update(self, properties: dict) -> None:
        group = self.nodegroup
        changed = {name for name in ("ScalingConfig", "Version", "ReleaseVersion", "LaunchTemplate") if properties.get(name) != self.deployed.get(name)}
        if "ScalingConfig" in changed:  # otherwise the group keeps the size that an autoscaler gave it
            group.scaling_config = resized(group.scaling_config, self.size_in(properties))
        if changed - {"ScalingConfig"}:
            group.version = properties.get("Version", group.version)
            group.release_version = properties.get("ReleaseVersion") or self.own_image(properties) or images.newest_release(group.ami_type, group.version, self.account, self.region)
        self.deployed = properties
        group.launch_template = api_shape(properties["LaunchTemplate"])
        group.labels, group.tags = properties.get("Labels", {}), properties.get("Tags", {})
        group.taints = api_shape(properties.get("Taints", []))

    @staticmethod
    def size_in(properties: dict) -> dict[str, int]:
        return {name: int(number) for name, number in api_shape(properties["ScalingConfig"]).items()}

    def own_image(self, properties: dict) -> str | None:
        """EKS reports its id as the release."""
        template = properties["LaunchTemplate"]
        return self.ec2.get_launch_template(template["Id"]).get_version(template["Version"]).image_id

    def delete(self, account: str, region: str) -> None:
        self.eks.delete_nodegroup(self.nodegroup.cluster_name, self.nodegroup.nodegroup_name)


class FargateProfile(Resource):
    known = {"ClusterName", "FargateProfileName", "PodExecutionRoleArn", "Selectors", "Subnets", "Tags"}

    def check(self, properties: dict) -> None:
        self.iam.get_role_by_arn(properties["PodExecutionRoleArn"])
        if "Subnets" not in properties:
            raise NotImplementedError("the emulator cannot choose a Fargate profile's subnets")
        for subnet in properties["Subnets"]:
            if self.is_public(self.ec2.get_subnet(subnet).id):
                raise ValueError(f"{subnet} is not a private subnet")

    def is_public(self, subnet: str) -> bool:
        tables = self.ec2.describe_route_tables(filters={"association.subnet-id": [subnet]})
        return any((route.gateway_id or "").startswith("igw-") for table in tables for route in table.routes)

    def create(self, properties: dict) -> None:
        cluster, role = properties["ClusterName"], properties["PodExecutionRoleArn"]
        name = properties.get("FargateProfileName", self.physical_resource_id)
        selectors = [{"namespace": selector["Namespace"], "labels": as_map(selector.get("Labels", []))} for selector in properties["Selectors"]]
        self.profile = self.eks.create_fargate_profile(name, cluster, selectors, role, properties["Subnets"])
        admit(self.eks.describe_cluster(cluster), role, "FARGATE_LINUX")
        self.physical_resource_id = f"{cluster}|{name}"
        self.attributes = {"Arn": self.profile.fargate_profile_arn}

    def update(self, properties: dict) -> None:
        self.profile.tags = as_map(properties.get("Tags", []))

    def delete(self, account: str, region: str) -> None:
        self.eks.delete_fargate_profile(self.profile.cluster_name, self.profile.fargate_profile_name)
