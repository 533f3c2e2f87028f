package e2e_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func callsOn(resource string, actions ...string) (requests []request) {
	for _, action := range actions {
		requests = append(requests, call(action, resource))
	}
	return requests
}

// A model derived the needed calls from the source of the releases that docs/security.md names.
func TestWorkloadPoliciesUnderAnIndependentEvaluator(t *testing.T) {
	t.Parallel()
	const (
		zone        = "arn:aws:route53:::hostedzone/Z0123456789"
		change      = "arn:aws:route53:::change/C0123456789"
		healthCheck = "arn:aws:route53:::healthcheck/0a1b"
	)
	template := filepath.Join(offline(t).synth("scenario=grants"), "grants.template.json")

	// Each policy is judged alone, so that no other can make up for what it lacks.
	for id, calls := range map[string]struct{ needed, forbidden []request }{
		"Ipv6Cni": {
			needed: slices.Concat(
				callsOn("*", "ec2:DescribeInstances", "ec2:DescribeInstanceTypes", "ec2:DescribeNetworkInterfaces", "ec2:DescribeSubnets", "ec2:DescribeSecurityGroups"),
				callsOn(ec2("network-interface"), "ec2:AssignIpv6Addresses", "ec2:CreateTags")),
			forbidden: slices.Concat(
				callsOn(ec2("network-interface"), "ec2:CreateNetworkInterface", "ec2:ModifyNetworkInterfaceAttribute", "ec2:DeleteNetworkInterface"),
				callsOn(ec2("instance"), "ec2:CreateTags")),
		},
		"Presetexternaldns": {
			needed: slices.Concat(
				callsOn("*", "route53:ListHostedZones"),
				callsOn(zone, "route53:ListResourceRecordSets", "route53:ChangeResourceRecordSets", "route53:ListTagsForResources", "route53:ListTagsForResource")),
			forbidden: slices.Concat(
				callsOn(zone, "route53:DeleteHostedZone", "route53:ChangeTagsForResource"),
				callsOn(healthCheck, "route53:ListTagsForResources")),
		},
		"Presetcertmanager": {
			needed: slices.Concat(
				callsOn("*", "route53:ListHostedZonesByName"),
				callsOn(zone, "route53:ChangeResourceRecordSets"),
				callsOn(change, "route53:GetChange")),
			forbidden: callsOn(zone, "route53:DeleteHostedZone", "route53:ChangeTagsForResource"),
		},
		"Presetxray": {
			needed:    callsOn("*", "xray:PutTraceSegments", "xray:PutTelemetryRecords", "xray:GetSamplingRules", "xray:GetSamplingTargets"),
			forbidden: callsOn("*", "xray:BatchGetTraces", "xray:PutEncryptionConfig"),
		},
	} {
		t.Run(id, func(t *testing.T) {
			allowed, denied := simulate(t, policiesNamed(t, template, id), slices.Concat(calls.needed, calls.forbidden))
			assert.Equal(t, calls.needed, allowed)
			assert.Equal(t, calls.forbidden, denied)
		})
	}
}
