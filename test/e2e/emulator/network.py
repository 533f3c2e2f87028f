"""The parts of a VPC that moto's CloudFormation lacks, or never deletes."""

from moto.ec2.models.subnets import Subnet

from base import Fixed, Resource, as_map


class RouteTable(Resource):
    def create(self, properties: dict) -> None:
        self.physical_resource_id = self.ec2.create_route_table(properties["VpcId"]).id

    def delete(self, account: str, region: str) -> None:
        self.ec2.delete_route_table(self.physical_resource_id)


class Association(Fixed):
    """moto's own does not show in DescribeRouteTables."""

    def create(self, properties: dict) -> None:
        self.physical_resource_id = self.ec2.associate_route_table(properties["RouteTableId"], subnet_id=properties["SubnetId"])

    def delete(self, account: str, region: str) -> None:
        self.ec2.disassociate_route_table(self.physical_resource_id)


class Range(Fixed):
    known = {"VpcId", "CidrBlock"}

    def create(self, properties: dict) -> None:
        self.physical_resource_id = self.ec2.associate_vpc_cidr_block(properties["VpcId"], properties["CidrBlock"], False)["association_id"]

    def delete(self, account: str, region: str) -> None:
        self.ec2.get_vpc(self.deployed["VpcId"]).disassociate_vpc_cidr_block(self.physical_resource_id)


class Endpoint(Fixed):
    known = {"VpcId", "ServiceName", "VpcEndpointType", "SubnetIds", "RouteTableIds", "SecurityGroupIds", "PrivateDnsEnabled", "Tags"}

    def create(self, properties: dict) -> None:
        self.physical_resource_id = self.ec2.create_vpc_endpoint(
            properties["VpcId"], properties["ServiceName"], properties["VpcEndpointType"], None, properties.get("RouteTableIds", []),
            properties.get("SubnetIds"), security_group_ids=properties.get("SecurityGroupIds"), tags=as_map(properties.get("Tags", [])),
            private_dns_enabled=properties.get("PrivateDnsEnabled"),
        ).id

    def delete(self, account: str, region: str) -> None:
        self.ec2.delete_vpc_endpoints([self.physical_resource_id])


def install() -> None:
    stock = Subnet.create_from_cloudformation_json

    def create_subnet(name: str, resource: dict, *args, **kwargs) -> Subnet:
        subnet = stock(name, resource, *args, **kwargs)
        subnet.map_public_ip_on_launch = resource["Properties"].get("MapPublicIpOnLaunch") in (True, "true")
        return subnet

    Subnet.create_from_cloudformation_json = staticmethod(create_subnet)
