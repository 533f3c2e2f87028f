"""Change sets, exports and stack events, as far as the CDK CLI relies on them."""

import json

from moto.cloudformation import models
from moto.cloudformation.exceptions import ValidationError
from moto.cloudformation.parsing import OutputMap

from deployment import Deployment, Instance, arguments_of


class Stack(models.Stack):
    __module__ = models.__name__  # moto reads the service's name from this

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
        self.template_dict = {}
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

    def delete_change_set(self, change_set_name: str) -> None:
        self.change_sets = {key: c for key, c in self.change_sets.items() if change_set_name not in (key, c.change_set_name)}

    def execute_change_set(self, change_set_name: str, stack_name: str | None = None) -> None:
        change_set = self.describe_change_set(change_set_name)
        stack = change_set.stack
        stack.resource_map.check_outputs = lambda template: self._keep_imported_exports(stack, template)
        stack.resource_map.cross_stack_resources = self.exports
        try:
            super().execute_change_set(change_set_name, stack_name)
            stack.template_dict, stack.parameters = change_set.template_dict, change_set.parameters
            stack.output_map = stack._create_output_map()
            self._publish_exports(stack)
        except Exception as cause:
            # On a 500 the CLI retries, finds the half-made stack and reports success.
            raise ValidationError(message=f"{stack.name} failed: {type(cause).__name__}: {cause}") from cause

    def delete_stack(self, name_or_stack_id: str) -> None:
        if name_or_stack_id in self.stacks:
            self._keep_imported_exports(self.stacks[name_or_stack_id], {})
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
            for name in arguments_of("Fn::ImportValue", other.template_dict):
                if isinstance(name, str) and name in before and after.get(name) != before[name]:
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
