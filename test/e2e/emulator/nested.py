"""Nested stacks. moto's own deletes one to update it, and has its name for a physical id."""

from moto.cloudformation.models import CloudFormationBackend, cloudformation_backends
from moto.cloudformation.utils import get_stack_from_s3_url

from base import Resource, as_map


class NestedStack(Resource):
    known = {"TemplateURL", "Parameters", "Tags"}

    def create(self, properties: dict) -> None:
        self.name, self.next_change = self.physical_resource_id, "CREATE"

    def update(self, properties: dict) -> None:
        template = get_stack_from_s3_url(properties["TemplateURL"], self.account, "aws")
        change_set, self.physical_resource_id = self.backend.create_change_set(
            self.name, "nested", template, properties.get("Parameters", {}), "", self.next_change, tags=as_map(properties.get("Tags", [])),
        )
        self.backend.execute_change_set(change_set)
        outputs = self.backend.get_stack(self.physical_resource_id).described_outputs
        self.attributes, self.next_change = {"Outputs." + output["OutputKey"]: output["OutputValue"] for output in outputs}, "UPDATE"

    def delete(self, account: str, region: str) -> None:
        self.backend.delete_stack(self.physical_resource_id)

    @property
    def backend(self) -> CloudFormationBackend:
        return cloudformation_backends[self.account][self.region]
