"""Change sets, exports and stack events, as far as the CDK CLI relies on them."""

import json

from moto.cloudformation import models, parsing
from moto.cloudformation.exceptions import AlreadyExistsException, ValidationError
from moto.cloudformation.parsing import OutputMap

from deployment import Deployment, Instance, Json, arguments_of


class Stack(models.Stack):
    __module__ = models.__name__  # moto reads the service's name from this

    # Both are as of the last deploy that succeeded.
    described_outputs: list[dict] = []
    imports: set[str] = set()

    def adopt(self, change_set: models.ChangeSet) -> None:
        """Takes on what a change set has applied."""
        self.template_dict, self.parameters = change_set.template_dict, change_set.parameters
        self.tags = self.tags if change_set.tags is None else change_set.tags
        self.output_map = self._create_output_map()
        self.imports = {self._evaluate(name) for name in arguments_of("Fn::ImportValue", self.template_dict)}
        self.described_outputs = [{
            "OutputKey": key, "OutputValue": output.value, "Description": output.description,
            "ExportName": self._evaluate(self.template_dict["Outputs"][key].get("Export", {}).get("Name")),
        } for key, output in self.output_map.items() if output]

    def _evaluate(self, node: Json) -> Json:
        return parsing.clean_json(node, self.resource_map)

    def _create_resource_map(self) -> Deployment:
        deployment = super()._create_resource_map()
        deployment.on_resource, deployment.on_stack = self._record, self._enter
        return deployment

    def _record(self, status: str, instance: Instance) -> None:
        """Adds an event with the resolved properties, from which tests read what happened and in what order."""
        kind, properties = instance.resolved["Type"], json.dumps(instance.resolved["Properties"])
        self.events.append(models.Event(self.stack_id, self.name, instance.logical_id, instance.physical_id, kind, status, None, properties))

    def _enter(self, status: str) -> None:
        self.status = status
        self._add_stack_event(status)

    @property
    def stack_parameters(self) -> dict:
        """The previous value of an SSM-typed parameter is the parameter's name, not what that resolved to."""
        declared = self.template_dict.get("Parameters", {})
        return {name: self.parameters.get(name, parameter.get("Default")) for name, parameter in declared.items()}

    def has_parameters(self, other_parameters: dict) -> bool:
        return False  # an SSM parameter may have changed, which only applying the template finds out

    def delete(self) -> None:
        super().delete()
        self.template_dict, self.described_outputs = {}, []
        self.output_map = self._create_output_map()


class Backend(models.CloudFormationBackend):
    __module__ = models.__name__

    def describe_change_set(self, change_set_name: str) -> models.ChangeSet:
        try:
            return super().describe_change_set(change_set_name)
        except ValidationError:
            missing = ValidationError(message=f"ChangeSet [{change_set_name}] does not exist")
            missing.code = missing.error_type = "ChangeSetNotFound"  # the CLI waits for exactly this
            raise missing from None

    def create_stack(self, name: str, template: str, parameters: dict, enable_termination_protection: bool | None = None, **others) -> Stack:
        """moto's own evaluates the exports first, which creates their resources twice."""
        if any(stack.name == name for stack in self.stacks.values()):
            raise AlreadyExistsException(f"Stack [{name}] already exists")
        change_set, stack_id = self.create_change_set(name, "create", template, parameters, "", "CREATE", tags=others.get("tags"), role_arn=others.get("role_arn"))
        self.stacks[stack_id].enable_termination_protection = bool(enable_termination_protection)
        self.execute_change_set(change_set)
        return self.stacks[stack_id]

    def delete_change_set(self, change_set_name: str) -> None:
        self.change_sets = {key: c for key, c in self.change_sets.items() if change_set_name not in (key, c.change_set_name)}

    def execute_change_set(self, change_set_name: str, stack_name: str | None = None) -> None:
        change_set = self.describe_change_set(change_set_name)
        stack = change_set.stack
        stack.resource_map.check_outputs = lambda template: self._keep_imported_exports(stack, template)
        stack.resource_map.cross_stack_resources = self.exports
        try:
            super().execute_change_set(change_set_name, stack_name)
            stack.adopt(change_set)
            self._publish_exports(stack)
        except Exception as cause:
            stack.template = stack.template or change_set.template  # a stack that failed to be created still shows it
            # On a 500 the CLI retries, finds the half-made stack and reports success.
            raise ValidationError(message=f"{stack.name} failed: {type(cause).__name__}: {cause}") from cause

    def delete_stack(self, name_or_stack_id: str) -> None:
        if name_or_stack_id in self.stacks:
            stack = self.stacks[name_or_stack_id]
            if stack.enable_termination_protection:
                raise ValidationError(message=f"{stack.name} has termination protection")
            self._keep_imported_exports(stack, {})
        try:
            super().delete_stack(name_or_stack_id)
        except ValidationError:
            raise
        except Exception as cause:
            raise ValidationError(message=f"deleting {name_or_stack_id} failed: {cause!r}") from cause

    def _keep_imported_exports(self, stack: Stack, new_template: dict) -> None:
        """Compares values, since a replacement changes an export behind an unchanged expression."""
        before = {name: export.value for name, export in self.exports.items() if export.exporting_stack_id == stack.stack_id}
        after = {export.name: export.value for export in OutputMap(stack.resource_map, new_template, stack.stack_id).exports}
        for other in self.stacks.values():
            for name in sorted(other.imports):
                if name in before and after.get(name) != before[name]:
                    raise ValidationError(message=f"Export {name} cannot change as it is in use by {other.name}")

    def _publish_exports(self, stack: Stack) -> None:
        for name in [name for name, export in self.exports.items() if export.exporting_stack_id == stack.stack_id]:
            del self.exports[name]
        for export in stack.exports:
            if self.exports.setdefault(export.name, export) is not export:
                raise ValueError(f"another stack already exports {export.name}")


def install() -> None:
    models.ResourceMap = Deployment
    models.Stack = Stack
    models.cloudformation_backends.backend = Backend
