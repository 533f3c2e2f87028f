package synth_test

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/karpenter"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestIPv6CNIPolicyOnEachRoute(t *testing.T) {
	const want = `{"Version": "2012-10-17", "Statement": [
		{"Effect": "Allow", "Resource": "*", "Action": ["ec2:DescribeInstanceTypes", "ec2:DescribeInstances", "ec2:DescribeNetworkInterfaces",
			"ec2:DescribeSecurityGroups", "ec2:DescribeSubnets", "ec2:DescribeTags"]},
		{"Effect": "Allow", "Resource": "arn:${AWS::Partition}:ec2:*:*:network-interface/*", "Action": ["ec2:AssignIpv6Addresses", "ec2:CreateTags"]}]}`
	assertOnlyPolicyIsOn := func(t *testing.T, template st.Template, role st.Resource) {
		t.Helper()
		policy := template.One(t, "IAM::Policy")
		assert.JSONEq(t, want, policy.JSON("PolicyDocument"))
		assert.Equal(t, []string{"${" + role.ID + "}"}, policy.List("Roles"))
	}

	t.Run("the shared node role", func(t *testing.T) {
		template, _ := synthCluster(t, func(p *eks.ClusterProps) { p.IPFamily = eks.IPv6 })
		assertOnlyPolicyIsOn(t, template, template.One(t, "IAM::Role", "NodeRole"))
	})
	t.Run("a node role in another app", func(t *testing.T) {
		app := st.App(t)
		stack := st.Stack(app, "workers")
		eks.NewNodeRole(stack, "Role", eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35", IPFamily: eks.IPv6}), nil)
		template := st.Synth(t, app).Templates["workers"]
		assertOnlyPolicyIsOn(t, template, template.One(t, "IAM::Role"))
	})
	t.Run("the CNI's own role", func(t *testing.T) {
		template, _ := synthCluster(t, func(p *eks.ClusterProps) {
			p.IPFamily, p.CoreAddons.VpcCNIRole, p.NodeRole.NoCNIPolicy = eks.IPv6, true, true
		})
		role := template.One(t, "IAM::Role", "VpcCni")
		assertOnlyPolicyIsOn(t, template, role)
		assert.Equal(t, "${"+role.ID+".Arn}", template.One(t, "EKS::Addon", "VpcCni").Text("PodIdentityAssociations.0.RoleArn"))
	})
}

// docs/node-roles.md advises this for the settings under which the CNI creates interfaces.
func TestIPv6NodeRoleTakesTheManagedCNIPolicyToo(t *testing.T) {
	template, assembly := synthCluster(t, func(p *eks.ClusterProps) {
		p.IPFamily, p.NodeRole.ManagedPolicies = eks.IPv6, []string{"AmazonEKS_CNI_Policy"}
	})
	assert.Empty(t, assembly.Warnings)
	assert.Contains(t, template.One(t, "IAM::Role", "NodeRole").List("ManagedPolicyArns"), awsPolicy+"AmazonEKS_CNI_Policy")
	assert.Contains(t, template.One(t, "IAM::Policy").JSON("PolicyDocument"), "ec2:AssignIpv6Addresses")
}

func TestManagedPresetsNameTheirConsumersPolicies(t *testing.T) {
	app, stack, cluster := workers(t)
	eks.NewNodeRole(stack, "Role", cluster, &eks.NodeRoleProps{
		Presets: []eks.PolicyPreset{eks.PresetImageBuilder, eks.PresetCloudWatch, eks.PresetEBS, eks.PresetEFS},
	})
	assert.Subset(t, st.Synth(t, app).Templates["workers"].One(t, "IAM::Role").List("ManagedPolicyArns"), []string{
		awsPolicy + "AmazonEC2ContainerRegistryPowerUser", awsPolicy + "CloudWatchAgentServerPolicy",
		awsPolicy + "service-role/AmazonEBSCSIDriverPolicy", awsPolicy + "service-role/AmazonEFSCSIDriverPolicy",
	})
}

func TestKarpentersQueueReceivesEveryEventThatItParses(t *testing.T) {
	app, stack, cluster := workers(t)
	karpenter.New(stack, "Karpenter", cluster, &karpenter.Props{Version: "1.14.1"})
	template := st.Synth(t, app).Templates["workers"]
	queue := "${" + template.One(t, "SQS::Queue").ID + ".Arn}"

	var events []string
	for _, rule := range template.All("Events::Rule") {
		events = append(events, rule.Text("EventPattern.source.0")+": "+rule.Text("EventPattern.detail-type.0"))
		assert.Equal(t, queue, rule.Text("Targets.0.Arn"))
	}
	assert.ElementsMatch(t, []string{
		"aws.health: AWS Health Event", "aws.ec2: EC2 Spot Instance Interruption Warning", "aws.ec2: EC2 Instance Rebalance Recommendation",
		"aws.ec2: EC2 Instance State-change Notification", "aws.ec2: EC2 Capacity Reservation Instance Interruption Warning",
	}, events)
	assert.JSONEq(t, `[
		{"Effect": "Allow", "Principal": {"Service": "events.amazonaws.com"}, "Action": "sqs:SendMessage", "Resource": "`+queue+`",
			"Condition": {"ArnLike": {"aws:SourceArn": "arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:rule/*"}}},
		{"Effect": "Deny", "Principal": {"AWS": "*"}, "Action": "sqs:*", "Resource": "`+queue+`",
			"Condition": {"Bool": {"aws:SecureTransport": "false"}}}]`, template.One(t, "SQS::QueuePolicy").JSON("PolicyDocument.Statement"))
}

func TestEveryPolicyRecordsTheReleaseItWasComparedWith(t *testing.T) {
	var (
		writesGrants = regexp.MustCompile(`\bAllow\("|iamdoc\.Allow\(|(?m:^grants:)`)
		record       = regexp.MustCompile(`(?m)Policy compared with (\S+/\S+) (\S+)\.$`)
		tableRow     = regexp.MustCompile(`(?m)^\|[^|]+\| ([\w-]+/[\w-]+) \| (\S+) \|`)
	)
	project := os.DirFS(st.Root())
	releasesIn := func(text []byte, pattern *regexp.Regexp, found map[string]bool) {
		for _, match := range pattern.FindAllStringSubmatch(string(text), -1) {
			found[match[1]+" "+match[2]] = true
		}
	}

	recorded := map[string]bool{}
	for _, folder := range []string{"constructs", "internal", "stacks"} {
		require.NoError(t, fs.WalkDir(project, folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "/testdata/") {
				return err
			}
			source, err := fs.ReadFile(project, path)
			if writesGrants.Match(source) && path != "internal/live/actions.go" { // the command is its own consumer, and its calls are tested
				assert.True(t, record.Match(source), `%s writes a policy; add "Policy compared with <owner>/<repository> <tag>."`, path)
			}
			releasesIn(source, record, recorded)
			return err
		}))
	}
	require.NotEmpty(t, recorded)

	page, err := fs.ReadFile(project, "docs/security.md")
	require.NoError(t, err)
	documented := map[string]bool{}
	releasesIn(page, tableRow, documented)
	assert.Equal(t, slices.Sorted(maps.Keys(recorded)), slices.Sorted(maps.Keys(documented)))
}
