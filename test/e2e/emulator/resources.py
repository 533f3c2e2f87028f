"""The resource types that moto's CloudFormation lacks or gets wrong."""

import json

from moto.cloudformation import parsing
from moto.logs.models import logs_backends
from moto.ssm.models import ssm_backends

import addons
import aurora
import autoscaling
import eks
import kubectl
import lambdas
import nested
import network
import securitygroups
from base import Fixed, Resource


class Role(Resource):
    """moto's own drops ManagedPolicyArns."""

    def check(self, properties: dict) -> None:
        if boundary := properties.get("PermissionsBoundary"):
            self.iam.get_policy(boundary)

    def create(self, properties: dict) -> None:
        self.physical_resource_id = name = properties.get("RoleName", self.physical_resource_id[-64:])
        trust = json.dumps(properties["AssumeRolePolicyDocument"])
        self.role = self.iam.create_role(name, trust, properties.get("Path", "/"), None, "", [], "3600")
        self.managed: set[str] = set()
        self.inline: dict[str, dict] = {}
        self.attributes = {"Arn": self.role.arn}

    def update(self, properties: dict) -> None:
        self.role.permissions_boundary_arn = properties.get("PermissionsBoundary")
        wanted = set(properties.get("ManagedPolicyArns", []))
        for arn in wanted - self.managed:
            self.iam.attach_role_policy(arn, self.role.name)
        for arn in self.managed - wanted:
            self.iam.detach_role_policy(arn, self.role.name)
        self.managed = wanted
        inline = {policy["PolicyName"]: policy["PolicyDocument"] for policy in properties.get("Policies", [])}
        for name, document in inline.items():
            self.iam.put_role_policy(self.role.name, name, json.dumps(document))
        for name in self.inline.keys() - inline.keys():
            self.iam.delete_role_policy(self.role.name, name)
        self.inline = inline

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


class OIDCProvider(Fixed):
    known = {"Url", "ClientIdList", "Tags"}

    def create(self, properties: dict) -> None:
        provider = self.iam.create_open_id_connect_provider(properties["Url"], [], properties["ClientIdList"], properties.get("Tags", []))
        self.physical_resource_id, self.attributes = provider.arn, {"Arn": provider.arn}

    def delete(self, account: str, region: str) -> None:
        self.iam.delete_open_id_connect_provider(self.physical_resource_id)


class KeyPair(Fixed):
    """Only imports. Every property is create-only."""

    known = {"KeyName", "PublicKeyMaterial"}

    def create(self, properties: dict) -> None:
        self.physical_resource_id = self.ec2.import_key_pair(properties["KeyName"], properties["PublicKeyMaterial"].encode(), {}).key_name

    def delete(self, account: str, region: str) -> None:
        self.ec2.delete_key_pair(self.physical_resource_id)


class ParsedJson(Resource):
    """CDK's CfnJson, whose function turns a text into an object, so that a key can be computed."""

    known = {"ServiceToken", "Value"}

    def update(self, properties: dict) -> None:
        self.attributes = {"Value": json.loads(properties["Value"])}


class LogGroup(Resource):
    def create(self, properties: dict) -> None:
        self.physical_resource_id = properties.get("LogGroupName", self.physical_resource_id)
        logs_backends[self.account][self.region].create_log_group(self.physical_resource_id, {})

    def delete(self, account: str, region: str) -> None:
        logs_backends[account][region].delete_log_group(self.physical_resource_id)


class Parameter(Resource):
    """moto's own fails on tags, which this type declares as a map."""

    def create(self, properties: dict) -> None:
        self.physical_resource_id = properties.get("Name", self.physical_resource_id)
        self.exists = False

    def update(self, properties: dict) -> None:
        ssm_backends[self.account][self.region].put_parameter(
            self.physical_resource_id, properties.get("Description"), properties["Value"], properties["Type"], None, None,
            overwrite=self.exists, tags=[], data_type="text", tier=properties.get("Tier"), policies=None,
        )
        self.exists, self.attributes = True, {"Value": properties["Value"]}

    def delete(self, account: str, region: str) -> None:
        ssm_backends[account][region].delete_parameter(self.physical_resource_id)


REPLACEMENTS = {
    "AWS::AutoScaling::AutoScalingGroup": autoscaling.Group,
    "AWS::CloudFormation::Stack": nested.NestedStack,
    "AWS::EKS::Cluster": eks.Cluster,
    "AWS::EKS::AccessEntry": eks.AccessEntry,
    "AWS::EKS::Addon": addons.Addon,
    "AWS::EKS::FargateProfile": eks.FargateProfile,
    "AWS::EKS::Nodegroup": eks.Nodegroup,
    "AWS::EKS::PodIdentityAssociation": addons.Association,
    "AWS::IAM::Role": Role,
    "AWS::IAM::Policy": InlinePolicy,
    "AWS::IAM::ManagedPolicy": ManagedPolicy,
    "AWS::IAM::InstanceProfile": InstanceProfile,
    "AWS::IAM::OIDCProvider": OIDCProvider,
    "AWS::Logs::LogGroup": LogGroup,
    "AWS::EC2::KeyPair": KeyPair,
    "AWS::EC2::RouteTable": network.RouteTable,
    "AWS::EC2::SubnetRouteTableAssociation": network.Association,
    "AWS::EC2::VPCCidrBlock": network.Range,
    "AWS::EC2::VPCEndpoint": network.Endpoint,
    "AWS::EC2::SecurityGroup": securitygroups.Group,
    "AWS::EC2::SecurityGroupEgress": securitygroups.Egress,
    "AWS::EC2::SecurityGroupIngress": securitygroups.Ingress,
    "AWS::RDS::DBCluster": aurora.Cluster,
    "AWS::RDS::DBInstance": aurora.Instance,
    "AWS::RDS::DBSubnetGroup": aurora.SubnetGroup,
    "AWS::SecretsManager::Secret": aurora.Secret,
    "AWS::SSM::Parameter": Parameter,
    "AWS::Lambda::Function": lambdas.Function,
    "AWS::Lambda::LayerVersion": lambdas.Layer,
    "Custom::AWSCDKCfnJson": ParsedJson,
    "Custom::AWSCDK-EKS-HelmChart": kubectl.CustomResource,
    "Custom::AWSCDK-EKS-KubernetesPatch": kubectl.CustomResource,
    "Custom::AWSCDK-EKS-KubernetesResource": kubectl.CustomResource,
}
RECORDED_ONLY = {
    "AWS::CDK::Metadata",
    "AWS::KMS::Alias",
    "AWS::S3::BucketPolicy",
    "AWS::SecretsManager::SecretTargetAttachment",
    "AWS::SQS::QueuePolicy",
}
REPLACEMENTS.update(dict.fromkeys(RECORDED_ONLY, Resource))


def require_support(resource_type: str) -> None:
    if resource_type not in REPLACEMENTS and resource_type not in parsing.get_model_map():
        raise NotImplementedError(f"the emulator has no {resource_type}")


def install() -> None:
    stock = parsing.resource_class_from_type
    parsing.resource_class_from_type = lambda resource_type: REPLACEMENTS.get(resource_type) or stock(resource_type)
