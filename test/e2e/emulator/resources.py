"""The resource types that moto's CloudFormation lacks or gets wrong."""

import json

from moto.cloudformation import parsing
from moto.ec2.models import ec2_backends
from moto.eks.models import eks_backends
from moto.iam.models import iam_backends
from moto.logs.models import logs_backends

SERVICE_RANGE_IPV6 = "fd00:1234:5678::/108"


def api_shape(value):
    """Turns CloudFormation's PascalCase keys into the EKS API's camelCase."""
    if isinstance(value, dict):
        return {key[0].lower() + key[1:]: api_shape(element) for key, element in value.items()}
    return [api_shape(element) for element in value] if isinstance(value, list) else value


class Resource:
    """What moto asks of a resource type. As it stands, it only leaves its properties in the stack's events."""

    def __init__(self, name: str, properties: dict, account: str, region: str) -> None:
        self.physical_resource_id, self.account, self.region = name, account, region
        self.attributes: dict[str, str] = {}
        self.create(properties)
        self.update(properties)

    def create(self, properties: dict) -> None:
        pass

    def update(self, properties: dict) -> None:
        pass

    def delete(self, account: str, region: str) -> None:
        pass

    def is_created(self) -> bool:
        return True

    def get_cfn_attribute(self, name: str) -> str:
        return self.attributes[name]

    @classmethod
    def has_cfn_attr(cls, name: str) -> bool:
        return True

    @classmethod
    def create_from_cloudformation_json(cls, name: str, resource: dict, account: str, region: str, **_) -> "Resource":
        return cls(name, resource["Properties"], account, region)

    @classmethod
    def update_from_cloudformation_json(cls, original_resource: "Resource", cloudformation_json: dict, **_) -> "Resource":
        original_resource.update(cloudformation_json["Properties"])
        return original_resource

    @property
    def eks(self):
        return eks_backends[self.account][self.region]

    @property
    def ec2(self):
        return ec2_backends[self.account][self.region]

    @property
    def iam(self):
        return iam_backends[self.account]["aws"]


class Cluster(Resource):
    def create(self, properties: dict) -> None:
        self.physical_resource_id = name = properties["Name"]
        network = properties["ResourcesVpcConfig"]
        self.iam.get_role_by_arn(properties["RoleArn"])
        self.cluster = self.eks.create_cluster(name, properties["RoleArn"], api_shape(network))
        self.cluster.access_entries = set()
        vpc_id = self.ec2.get_subnet(network["SubnetIds"][0]).vpc_id
        self.security_group = self.ec2.create_security_group(f"eks-cluster-sg-{name}", "made by EKS", vpc_id=vpc_id)
        self.attributes = {
            "Arn": self.cluster.arn,
            "Endpoint": self.cluster.endpoint,
            "ClusterSecurityGroupId": self.security_group.id,
            "CertificateAuthorityData": self.cluster.certificate_authority["data"],
            "OpenIdConnectIssuerUrl": self.cluster.identity["oidc"]["issuer"],
            "KubernetesNetworkConfig.ServiceIpv6Cidr": SERVICE_RANGE_IPV6,
        }

    def update(self, properties: dict) -> None:
        self.cluster.version = properties["Version"]

    def delete(self, account: str, region: str) -> None:
        self.eks.delete_cluster(self.cluster.name)
        self.ec2.delete_security_group(group_id=self.security_group.id)


class AccessEntry(Resource):
    def create(self, properties: dict) -> None:
        self.entries = self.eks.describe_cluster(properties["ClusterName"]).access_entries
        self.principal = properties["PrincipalArn"]
        if self.principal in self.entries:
            raise ValueError(f"{self.principal} already has an access entry")
        self.entries.add(self.principal)

    def delete(self, account: str, region: str) -> None:
        self.entries.remove(self.principal)


class Nodegroup(Resource):
    def create(self, properties: dict) -> None:
        cluster, role = properties["ClusterName"], properties["NodeRole"]
        self.iam.get_role_by_arn(role)
        for subnet in properties["Subnets"]:
            self.ec2.get_subnet(subnet)
        name = properties.get("NodegroupName", self.physical_resource_id)
        self.nodegroup = self.eks.create_nodegroup(
            cluster, role, name, properties["Subnets"], instance_types=properties.get("InstanceTypes"),
            ami_type=properties.get("AmiType", "CUSTOM"), capacity_type=properties.get("CapacityType"),
        )
        # EKS adds an entry where there is none, after which declaring one fails.
        self.eks.describe_cluster(cluster).access_entries.add(role)
        self.physical_resource_id = f"{cluster}/{name}"
        self.attributes = {"Arn": self.nodegroup.arn, "NodegroupName": name}

    def update(self, properties: dict) -> None:
        group = self.nodegroup
        group.version = properties.get("Version", group.version)
        group.scaling_config = {**group.scaling_config, **api_shape(properties["ScalingConfig"])}
        group.launch_template = api_shape(properties["LaunchTemplate"])
        group.labels, group.tags = properties.get("Labels", {}), properties.get("Tags", {})
        group.taints = api_shape(properties.get("Taints", []))

    def delete(self, account: str, region: str) -> None:
        self.eks.delete_nodegroup(self.nodegroup.cluster_name, self.nodegroup.nodegroup_name)


class Role(Resource):
    """moto's own drops ManagedPolicyArns."""

    def create(self, properties: dict) -> None:
        self.physical_resource_id = name = properties.get("RoleName", self.physical_resource_id[-64:])
        trust = json.dumps(properties["AssumeRolePolicyDocument"])
        self.role = self.iam.create_role(name, trust, properties.get("Path", "/"), None, "", [], "3600")
        self.managed: set[str] = set()
        self.attributes = {"Arn": self.role.arn}

    def update(self, properties: dict) -> None:
        wanted = set(properties.get("ManagedPolicyArns", []))
        for arn in wanted - self.managed:
            self.iam.attach_role_policy(arn, self.role.name)
        for arn in self.managed - wanted:
            self.iam.detach_role_policy(arn, self.role.name)
        self.managed = wanted

    def delete(self, account: str, region: str) -> None:
        self.update({})
        self.iam.delete_role(self.role.name)  # refused while any other policy or profile is left


class InlinePolicy(Resource):
    def create(self, properties: dict) -> None:
        self.name, self.roles = properties["PolicyName"], properties["Roles"]

    def update(self, properties: dict) -> None:
        for role in self.roles:
            self.iam.put_role_policy(role, self.name, json.dumps(properties["PolicyDocument"]))

    def delete(self, account: str, region: str) -> None:
        for role in self.roles:
            self.iam.delete_role_policy(role, self.name)


class ManagedPolicy(Resource):
    """moto's own is never updated or deleted."""

    def create(self, properties: dict) -> None:
        self.document, self.roles = properties["PolicyDocument"], properties.get("Roles", [])
        name = properties.get("ManagedPolicyName", self.physical_resource_id)
        self.physical_resource_id = self.iam.create_policy("", "/", json.dumps(self.document), name, []).arn
        for role in self.roles:
            self.iam.attach_role_policy(self.physical_resource_id, role)

    def update(self, properties: dict) -> None:
        if properties["PolicyDocument"] != self.document:
            self.document = properties["PolicyDocument"]
            self.iam.create_policy_version(self.physical_resource_id, json.dumps(self.document), "true")

    def delete(self, account: str, region: str) -> None:
        for role in self.roles:
            self.iam.detach_role_policy(self.physical_resource_id, role)
        self.iam.delete_policy(self.physical_resource_id)


class InstanceProfile(Resource):
    def create(self, properties: dict) -> None:
        self.physical_resource_id = name = properties.get("InstanceProfileName", self.physical_resource_id)
        self.role = properties["Roles"][0]
        self.attributes = {"Arn": self.iam.create_instance_profile(name, properties.get("Path", "/"), [self.role]).arn}

    def delete(self, account: str, region: str) -> None:
        self.iam.remove_role_from_instance_profile(self.physical_resource_id, self.role)
        self.iam.delete_instance_profile(self.physical_resource_id)


class LogGroup(Resource):
    def create(self, properties: dict) -> None:
        self.physical_resource_id = properties.get("LogGroupName", self.physical_resource_id)
        logs_backends[self.account][self.region].create_log_group(self.physical_resource_id, {})

    def delete(self, account: str, region: str) -> None:
        logs_backends[account][region].delete_log_group(self.physical_resource_id)


class RouteTable(Resource):
    """moto's own is never deleted, and so keeps its VPC from going."""

    def create(self, properties: dict) -> None:
        self.physical_resource_id = self.ec2.create_route_table(properties["VpcId"]).id

    def delete(self, account: str, region: str) -> None:
        self.ec2.route_tables.pop(self.physical_resource_id)


class Function(Resource):
    """Never runs: moto would need Docker for that."""

    def create(self, properties: dict) -> None:
        self.attributes = {"Arn": f"arn:aws:lambda:{self.region}:{self.account}:function:{self.physical_resource_id}"}


REPLACEMENTS = {
    "AWS::EKS::Cluster": Cluster,
    "AWS::EKS::AccessEntry": AccessEntry,
    "AWS::EKS::Nodegroup": Nodegroup,
    "AWS::IAM::Role": Role,
    "AWS::IAM::Policy": InlinePolicy,
    "AWS::IAM::ManagedPolicy": ManagedPolicy,
    "AWS::IAM::InstanceProfile": InstanceProfile,
    "AWS::Logs::LogGroup": LogGroup,
    "AWS::EC2::RouteTable": RouteTable,
    "AWS::Lambda::Function": Function,
}
RECORDED_ONLY = {
    "AWS::CDK::Metadata",
    "AWS::EKS::Addon",
    "AWS::EKS::PodIdentityAssociation",
    "AWS::IAM::OIDCProvider",
    "AWS::KMS::Alias",
    "AWS::Lambda::LayerVersion",
    "AWS::S3::BucketPolicy",
    "AWS::SQS::QueuePolicy",
    "Custom::AWSCDK-EKS-HelmChart",
    "Custom::AWSCDK-EKS-KubernetesPatch",
    "Custom::AWSCDK-EKS-KubernetesResource",
}
REPLACEMENTS.update(dict.fromkeys(RECORDED_ONLY, Resource))


def require_support(resource_type: str) -> None:
    if resource_type not in REPLACEMENTS and resource_type not in parsing.get_model_map():
        raise NotImplementedError(f"the emulator has no {resource_type}")


def install() -> None:
    stock = parsing.resource_class_from_type
    parsing.resource_class_from_type = lambda resource_type: REPLACEMENTS.get(resource_type) or stock(resource_type)
