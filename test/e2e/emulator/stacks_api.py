"""The calls that describe stacks. moto's own mix up exports of one value, and know nothing of SSM or of nesting."""

from moto.cloudformation.exceptions import ValidationError
from moto.cloudformation.responses import CloudFormationResponse
from moto.core.responses import ActionResult

from stacks import Stack

PAGE_SIZE = 100


def page(call: CloudFormationResponse, items: list) -> tuple[list, str | None]:
    token = call._get_param("NextToken", "0")
    if not token.isdigit():
        raise ValidationError(message="NextToken comes from an earlier answer")
    end = int(token) + PAGE_SIZE
    return items[int(token):end], str(end) if end < len(items) else None


def as_text(value: list | str | float) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def parameters_of(stack: Stack) -> list[dict]:
    described = []
    for name, given in stack.stack_parameters.items():
        declared = stack.template_dict["Parameters"][name]
        described.append({"ParameterKey": name, "ParameterValue": "****" if declared.get("NoEcho") in (True, "true") else as_text(given)})
        if declared["Type"].startswith("AWS::SSM::Parameter::Value"):
            described[-1]["ResolvedValue"] = as_text(stack.resource_map.resolved_parameters[name])
    return described


def describe_stacks(call: CloudFormationResponse) -> ActionResult:
    backend = call.cloudformation_backend
    parents = {
        instance.physical_id: stack.stack_id
        for stack in list(backend.stacks.values()) for instance in list(stack.resource_map.applied.values())
        if instance.resolved["Type"] == "AWS::CloudFormation::Stack"
    }

    def root(stack_id: str) -> str:
        return root(parents[stack_id]) if stack_id in parents else stack_id

    stacks, token = page(call, backend.describe_stacks(call._get_param("StackName")))
    return ActionResult({"NextToken": token, "Stacks": [{
        "StackId": stack.stack_id, "StackName": stack.name, "StackStatus": stack.status, "CreationTime": stack.creation_time,
        "Description": stack.template_description, "RoleARN": stack.role_arn, "NotificationARNs": stack.notification_arns, "DisableRollback": False,
        "Parameters": parameters_of(stack) or None, "Outputs": stack.described_outputs or None, "Tags": stack.tags,
        "EnableTerminationProtection": stack.enable_termination_protection,
        "ParentId": parents.get(stack.stack_id), "RootId": root(stack.stack_id) if stack.stack_id in parents else None,
    } for stack in stacks]})


def get_template(call: CloudFormationResponse) -> ActionResult:
    """A stack under review has no template yet."""
    template = call.cloudformation_backend.get_template(call._get_param("StackName"))
    return ActionResult({"TemplateBody": template or "", "StagesAvailable": ["Original", "Processed"]})


def list_stack_resources(call: CloudFormationResponse) -> ActionResult:
    stack = call.cloudformation_backend.get_stack(call._get_param("StackName"))
    latest = {(event.logical_resource_id, event.physical_resource_id): event for event in stack.events}
    events, token = page(call, [latest[logical_id, instance.physical_id] for logical_id, instance in sorted(stack.resource_map.applied.items())])
    return ActionResult({"NextToken": token, "StackResourceSummaries": [{
        "LogicalResourceId": event.logical_resource_id, "PhysicalResourceId": event.physical_resource_id, "ResourceType": event.resource_type,
        "ResourceStatus": event.resource_status, "LastUpdatedTimestamp": event.timestamp,
    } for event in events]})


def list_imports(call: CloudFormationResponse) -> ActionResult:
    export = call._get_param("ExportName")
    names, token = page(call, [stack.name for stack in call.cloudformation_backend.stacks.values() if export in stack.imports])
    if not names:
        raise ValidationError(message=f"Export '{export}' is not imported by any stack.")
    return ActionResult({"Imports": names, "NextToken": token})


def update_termination_protection(call: CloudFormationResponse) -> ActionResult:
    stack = call.cloudformation_backend.get_stack(call._get_param("StackName"))
    stack.enable_termination_protection = call._get_param("EnableTerminationProtection")
    return ActionResult({"StackId": stack.stack_id})


def install() -> None:
    stock = CloudFormationResponse.create_change_set

    def create_change_set(call: CloudFormationResponse) -> ActionResult:
        """An empty list of tags removes the stack's, and no list keeps them."""
        created = stock(call)
        if not any(name.partition(".")[0] == "Tags" for name in call.querystring):
            call.cloudformation_backend.change_sets[created.result["Id"]].tags = None
        return created

    for handler in create_change_set, describe_stacks, get_template, list_stack_resources, list_imports, update_termination_protection:
        setattr(CloudFormationResponse, handler.__name__, handler)
