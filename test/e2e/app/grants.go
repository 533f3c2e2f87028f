package main

import (
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/constructs/addons"
	"github.com/ekskit/ekskit/constructs/eks"
)

// controllerGrants has the role of every controller. A stage of its own keeps each variant from being a duplicate.
func controllerGrants(s settings) {
	in := func(stage string, env *awscdk.Environment, name string) (awscdk.Stack, eks.ICluster) {
		stack := awscdk.NewStack(awscdk.NewStage(s.app, &stage, nil), new("stack"), &awscdk.StackProps{Env: env})
		return stack, eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: name, Version: "1.35"})
	}
	install := func(stage string, props *addons.Props) {
		stack, cluster := in(stage, nil, "demo")
		addons.New(stack, "Set", cluster, props)
	}
	for release := range strings.FieldsSeq(s.text("releases")) {
		install("v"+strings.ReplaceAll(release, ".", "-"), &addons.Props{LoadBalancerController: &addons.LoadBalancerControllerProps{Version: release}})
	}
	newest := s.text("newest")
	install("wide", everyGrant("aws", "us-east-1", newest))
	install("narrow", &addons.Props{
		LoadBalancerController: &addons.LoadBalancerControllerProps{Version: newest, IsolatedVpc: true},
		EBS:                    &addons.EBSProps{NoDefaultClass: true},
		FSx:                    &addons.FSxProps{},
		Mountpoint:             &addons.MountpointProps{Buckets: []addons.Bucket{{Name: "read"}}, KeyArns: []string{keyIn("aws", "us-east-1")}},
		ExternalSecrets:        &addons.ExternalSecretsProps{Secrets: []string{"shop/db"}, Parameters: []string{"/shop/url"}},
	})
	install("any", &addons.Props{EBS: &addons.EBSProps{Volumes: addons.AnyVolumes, NoDefaultClass: true}})

	preset := []eks.PolicyPreset{eks.PresetLoadBalancerController}
	stack, cluster := in("presets", nil, "demo")
	eks.NewNodeRole(stack, "NodePreset", cluster, &eks.NodeRoleProps{Presets: preset})
	eks.NewPodIdentity(stack, "PodPreset", cluster, &eks.PodIdentityProps{Namespace: "ingress", ServiceAccount: "controller", Presets: preset})

	stack, cluster = in("groups", nil, "demo")
	eks.NewSelfManagedGroup(stack, "Drained", cluster, &eks.SelfManagedGroupProps{DrainSeconds: 300})
	eks.NewSelfManagedGroup(stack, "Plain", cluster, nil)
	other := eks.ImportCluster(stack, "Other", &eks.ImportProps{Name: "demo2", Version: "1.35"})
	eks.NewSelfManagedGroup(stack, "Foreign", other, &eks.SelfManagedGroupProps{DrainSeconds: 300})

	stack, cluster = in("longest", &awscdk.Environment{Account: new("123456789012"), Region: new("us-gov-west-1")}, strings.Repeat("n", 100))
	addons.New(stack, "Set", cluster, everyGrant("aws-us-gov", "us-gov-west-1", newest))
	eks.NewNodeRole(stack, "NodePreset", cluster, &eks.NodeRoleProps{
		Presets: append(preset, eks.PresetAutoscaler, eks.PresetExternalDNS, eks.PresetCertManager, eks.PresetXRay),
	})
}

func keyIn(partition, region string) string {
	return "arn:" + partition + ":kms:" + region + ":123456789012:key/11111111-2222-3333-4444-555555555555"
}

// everyGrant sets each prop that adds to a policy.
func everyGrant(partition, region, release string) *addons.Props {
	arn := func(service, resource string) string {
		return "arn:" + partition + ":" + service + ":" + region + ":123456789012:" + resource
	}
	zones, keys := []string{"Z0123456789ABCDEFGHIJ"}, []string{keyIn(partition, region)}
	return &addons.Props{
		LoadBalancerController: &addons.LoadBalancerControllerProps{Version: release, TargetGroupArns: []string{arn("elasticloadbalancing", "targetgroup/bound/*")}},
		ExternalDNS:            &addons.ExternalDNSProps{HostedZoneIDs: zones},
		CertManager:            &addons.CertManagerProps{HostedZoneIDs: zones},
		EBS:                    &addons.EBSProps{Volumes: addons.ClusterVolumes, KeyArns: keys, NoDefaultClass: true},
		EFS:                    &addons.EFSProps{FileSystemIDs: []string{"fs-0123456789abcdef0"}},
		FSx:                    &addons.FSxProps{Buckets: []string{"linked"}},
		Mountpoint: &addons.MountpointProps{KeyArns: keys, Buckets: []addons.Bucket{
			{Name: "read"}, {Name: "write", Write: true}, {Name: "shared", Prefix: "team/", Write: true, Delete: true},
			{Name: "write--use1-az4--x-s3", Write: true, Delete: true},
		}},
		ExternalSecrets: &addons.ExternalSecretsProps{
			Secrets:    []string{"shop/db", "team/*", arn("secretsmanager", "secret:whole-a1B2c3"), arn("secretsmanager", "secret:partial")},
			Parameters: []string{"/shop/url", "/team/*", "flat"}, KeyArns: keys, Find: true,
		},
		CloudWatch:         &addons.CloudWatchProps{},
		TerminationHandler: &addons.TerminationHandlerProps{},
	}
}
