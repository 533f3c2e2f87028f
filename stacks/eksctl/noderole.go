package eksctl

import (
	"maps"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/iamdoc"
)

var nodePresets = map[string]eks.PolicyPreset{
	"autoScaler": eks.PresetAutoscaler, "imageBuilder": eks.PresetImageBuilder, "ebs": eks.PresetEBS,
	"externalDNS": eks.PresetExternalDNS, "certManager": eks.PresetCertManager, "cloudWatch": eks.PresetCloudWatch, "xRay": eks.PresetXRay,
}

// allOfEFS is what efs means to eksctl. It is far more than eks.PresetEFS, and pods may rely on that.
//
// Policy compared with eksctl-io/eksctl v0.230.0.
var allOfEFS = iamdoc.New(iamdoc.Allow("*", "elasticfilesystem:*", "ec2:CreateNetworkInterface", "ec2:DeleteNetworkInterface",
	"ec2:DescribeNetworkInterfaceAttribute", "ec2:DescribeNetworkInterfaces", "ec2:DescribeSubnets", "ec2:ModifyNetworkInterfaceAttribute"))

var nodeRoleOrigins = origins{
	"ManagedPolicies": "attachPolicyARNs", "InlinePolicies": "attachPolicy", "ExistingRoleArn": "instanceRoleARN",
	"Name": "instanceRoleName", "PermissionsBoundary": "instanceRolePermissionsBoundary",
}

func (r *reader) readNodeRole(o object, windows bool) *eks.NodeRoleProps {
	switches, attached := o.Get("withAddonPolicies").Object(), o.Get("attachPolicyARNs")
	role := eks.NodeRoleProps{
		ExistingRoleArn: o.Get("instanceRoleARN").Text(), Name: o.Get("instanceRoleName").Text(), Windows: windows,
		PermissionsBoundary: o.Get("instanceRolePermissionsBoundary").Text(),
		ManagedPolicies:     attached.Texts(), InlinePolicies: readInlinePolicy(o.Get("attachPolicy")), Presets: readPresets(switches, nodePresets),
	}
	if switches.Get("efs").Bool(false) {
		inline := map[string]string{"efs": allOfEFS.JSON()}
		maps.Copy(inline, role.InlinePolicies)
		role.InlinePolicies = inline
	}
	refuseSwitches(switches, "albIngress", "awsLoadBalancerController", "appMesh", "appMeshPreview", "fsx")
	cluster := r.platform.Cluster
	if r.existing && cluster.AuthenticationMode == eks.AuthConfigMap {
		role.AccessEntry = eks.AccessEntryNone // EKS maps the role in aws-auth
	}
	switch {
	case role.ExistingRoleArn == "":
		// A list with the worker policy was written to replace eksctl's defaults, so it leaves SSM out on purpose.
		role.SSM = !lists(role, iamdoc.WorkerNodePolicy)
		role.NoCNIPolicy = cluster.OIDCProvider && !r.existing
		r.warnOfAddedPolicies(attached, role)
	case role.Name+role.PermissionsBoundary != "" || len(role.ManagedPolicies)+len(role.InlinePolicies)+len(role.Presets) > 0:
		o.Get("instanceRoleARN").Refuse("is used as it is, so it excludes a name, a boundary and policies. Remove those, or remove this to get a new role.")
		return &role
	}
	r.report(o.Field, role.Validate(), nodeRoleOrigins)
	return &role
}

func (r *reader) warnOfAddedPolicies(attached field, role eks.NodeRoleProps) {
	needed := []string{iamdoc.WorkerNodePolicy, iamdoc.RegistryPolicy}
	if !role.NoCNIPolicy && r.platform.Cluster.IPFamily != eks.IPv6 {
		needed = append(needed, iamdoc.CNIPolicy)
	}
	if role.SSM {
		needed = append(needed, iamdoc.SSMPolicy)
	}
	added := slices.DeleteFunc(needed, func(name string) bool {
		return lists(role, name) || name == iamdoc.RegistryPolicy && lists(role, "AmazonEC2ContainerRegistry")
	})
	if len(role.ManagedPolicies) > 0 && len(added) > 0 {
		r.differs(attached, "adds to the default policies, where eksctl would drop %s. List those too, or set NoDefaultPolicies in Go.", strings.Join(added, ", "))
	}
}

func lists(role eks.NodeRoleProps, namePrefix string) bool {
	return slices.ContainsFunc(role.ManagedPolicies, func(arn string) bool { return strings.Contains(arn, ":aws:policy/"+namePrefix) })
}
