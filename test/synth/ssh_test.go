package synth_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/findings"
	"github.com/ekskit/ekskit/stacks"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// ssh-keygen made these, and their private halves were discarded.
const (
	edKey    = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIvMwE1QWrC13vDryUbzuv2wpjVIkm4xzjV/gfY8P3Tz"
	otherKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILTGIXps2LzDcMnCGxXK1LrXezJw8CCDQM1c7IXRMhVw"
	rsaKey   = "ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQDKvcpNNfz8gbRm5eVOVIqYHzAZohVHG/Hz/y0LlFpDPCWx/sc0yZgekcvxMyyvBccx3nONfrwsZqMvjt9ZDM0wzv7RjAsflhn8haEnyD90tqtEoX50+xKiyxb8zRjVyfd9EIt2LZK2eKppkwEFmZzSVgmSh9pWL/xMowGgAxllmBAImL5Uz6KWMf/PVHhV4FJ9DMRNNFN9osKkYveUXtVvoNBqWpTwZ3oA2d5dnxk6P0WeCbySF1JkxbLsQKqLr8jzwHJlSxAn+R14Spl2HfkjrUKat9UPVWR3E3QnoPFtfXP7BXxX56I1BhZWmSTUbwAnwOCB5DXYnuIpBoDD0HUR"
)

const (
	bastion     = "sg-0123456789abcdef9"
	officeRange = "192.168.0.0/20"
)

func everySSHProp() eks.SSH {
	return eks.SSH{PublicKey: edKey, CIDRs: []string{officeRange}, SecurityGroupIDs: []string{bastion}}
}

// raisedBy returns the ids of the errors and warnings of some props, separated by spaces. A warning's begins with '?'.
func raisedBy(p interface{ Findings() []findings.Finding }) string {
	var ids []string
	for _, f := range p.Findings() {
		ids = append(ids, map[bool]string{true: "?"}[f.Warning]+f.ID)
	}
	return strings.Join(ids, " ")
}

func TestSSHOnBothKindsOfGroup(t *testing.T) {
	ssh := eks.SSH{PublicKey: edKey + " ops@laptop\n", CIDRs: []string{officeRange, "2001:db8::/32", officeRange}, SecurityGroupIDs: []string{bastion}}
	app, stack, cluster := workers(t)
	managed := eks.NewNodegroup(stack, "Managed", cluster, &props{SSH: ssh})
	own := eks.NewSelfManagedGroup(stack, "Own", cluster, &eks.SelfManagedGroupProps{SSH: ssh, ReleaseVersion: pinned})
	awscdk.Tags_Of(app).Add(new("team"), new("ml"), nil)
	assembly := st.Synth(t, app)
	assert.Empty(t, assembly.Warnings)
	template := assembly.Templates["workers"]
	for id, getters := range map[string][2]awscdk.CfnElement{
		"Managed": {managed.CfnKeyPair(), managed.CfnSSHSecurityGroup()}, "Own": {own.CfnKeyPair(), own.CfnSSHSecurityGroup()},
	} {
		pair, group, launch := template.One(t, "EC2::KeyPair", id), template.One(t, "EC2::SecurityGroup", id), template.One(t, "EC2::LaunchTemplate", id)
		assert.Equal(t, []string{pair.ID, group.ID}, []string{*stack.GetLogicalId(getters[0]), *stack.GetLogicalId(getters[1])})
		assert.Regexp(t, "^prod-"+id+"-[0-9a-f]{8}$", pair.Text("KeyName"))
		assert.Equal(t, edKey, pair.Text("PublicKeyMaterial"))
		assert.Nil(t, pair.Get("Tags"), "they are create-only")
		assert.Equal(t, "${"+pair.ID+"}", launch.Text("LaunchTemplateData.KeyName"))

		assert.Equal(t, []string{"${import:ekskit:prod:security-group-id}", "${" + group.ID + ".GroupId}"}, launch.List("LaunchTemplateData.SecurityGroupIds"))
		assert.Equal(t, "${import:ekskit:prod:vpc-id}", group.Text("VpcId"))
		assert.JSONEq(t, fmt.Sprintf(`[{"CidrIp": %[2]q, %[1]s}, {"CidrIpv6": "2001:db8::/32", %[1]s}, {"SourceSecurityGroupId": %[3]q, %[1]s}]`,
			`"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22`, officeRange, bastion), group.JSON("SecurityGroupIngress"))
	}
}

func TestAKeyAndAPortComeSeparately(t *testing.T) {
	app, stack, cluster := workers(t)
	keyed := eks.NewNodegroup(stack, "Keyed", cluster, &props{SSH: eks.SSH{PublicKey: rsaKey}})
	open := eks.NewSelfManagedGroup(stack, "Open", cluster, &eks.SelfManagedGroupProps{KeyPair: "ops", SSH: eks.SSH{CIDRs: []string{officeRange}}})
	template := st.Synth(t, app).Templates["workers"]
	assert.Nil(t, keyed.CfnSSHSecurityGroup())
	assert.Nil(t, template.One(t, "EC2::LaunchTemplate", "Keyed").Get("LaunchTemplateData.SecurityGroupIds"), "so that EKS adds the cluster's")
	assert.Equal(t, rsaKey, template.One(t, "EC2::KeyPair").Text("PublicKeyMaterial"))
	assert.Nil(t, open.CfnKeyPair())
	assert.Equal(t, "ops", template.One(t, "EC2::LaunchTemplate", "Open").Text("LaunchTemplateData.KeyName"))
	assert.Contains(t, template.One(t, "EC2::SecurityGroup").ID, "Open")
}

func TestAKeyPairsNameFollowsTheKeyAndNotItsComment(t *testing.T) {
	pairOf := func(stackName, id, key string) st.Resource {
		app := st.App(t)
		stack := st.Stack(app, stackName)
		eks.NewNodegroup(stack, id, importProd(stack), &props{SSH: eks.SSH{PublicKey: key}})
		return st.Synth(t, app).Templates[stackName].One(t, "EC2::KeyPair")
	}
	first := pairOf("a", "Nodes", edKey)
	for _, same := range []string{edKey + " ops@laptop", "\ufeff " + edKey + "\tanother comment\r\n"} {
		assert.Equal(t, first, pairOf("a", "Nodes", same))
	}
	for _, other := range []st.Resource{pairOf("a", "Nodes", otherKey), pairOf("b", "Nodes", edKey), pairOf("a", "No-des", edKey)} {
		assert.NotEqual(t, first.Text("KeyName"), other.Text("KeyName"), "a name is unique in its region")
		assert.NotEqual(t, first.ID, other.ID)
	}
}

func TestKeyPairsOfNestedStacksHaveTheirOwnNames(t *testing.T) {
	app, outer, cluster := workers(t)
	names := map[string]bool{}
	for _, stack := range []awscdk.Stack{outer, awscdk.NewNestedStack(outer, new("A"), nil), awscdk.NewNestedStack(outer, new("B"), nil)} {
		names[*eks.NewNodegroup(stack, "Nodes", cluster, &props{SSH: eks.SSH{PublicKey: edKey}}).CfnKeyPair().KeyName()] = true
	}
	st.Synth(t, app)
	assert.Len(t, names, 3)
}

func TestSSHBesideOwnSecurityGroupAndEFA(t *testing.T) {
	const extra = "sg-0123456789abcdef0"
	_, launch, assembly := synthNodegroup(t, props{
		SSH: everySSHProp(), OwnSecurityGroup: true, SecurityGroupIDs: []string{extra}, EFA: true, InstanceTypes: []string{"p4d.24xlarge"}, Subnets: inZone("us-east-1a"),
	})
	template := assembly.Templates["workers"]
	groupOf := func(part string) string { return "${" + template.One(t, "EC2::SecurityGroup", part).ID + ".GroupId}" }
	assert.Nil(t, launch.Get("LaunchTemplateData.SecurityGroupIds"), "EC2 refuses groups in both places")
	for card := range 4 {
		assert.Equal(t, []string{groupOf("SecurityGroup"), extra, groupOf("Efa"), groupOf("Ssh")}, launch.List(fmt.Sprintf("LaunchTemplateData.NetworkInterfaces.%d.Groups", card)))
	}
	ssh := template.One(t, "EC2::SecurityGroup", "Ssh")
	require.Len(t, ssh.List("SecurityGroupEgress"), 1, "with none, EC2 would open all outbound traffic")
	assert.Equal(t, "127.0.0.1/32", ssh.Text("SecurityGroupEgress.0.CidrIp"))
	assert.NotContains(t, ssh.JSON("Tags"), "kubernetes.io/cluster", "load balancer controllers expect that tag on one group")
}

func TestSSHChecks(t *testing.T) {
	key := func(text string) props { return props{SSH: eks.SSH{PublicKey: text}} }
	from := func(cidrs ...string) props { return props{SSH: eks.SSH{CIDRs: cidrs}} }
	ranges := func(count int) (cidrs []string) {
		for i := range count {
			cidrs = append(cidrs, fmt.Sprintf("10.%d.0.0/16", i))
		}
		return cidrs
	}
	fourGroups := []string{"sg-0a", "sg-0b", "sg-0c", "sg-0d"}
	for name, c := range map[string]struct {
		props props
		want  string
	}{
		"ED25519":                {key(edKey), ""},
		"RSA with a comment":     {key(rsaKey + " made for the ops team\n"), ""},
		"RSA on Windows":         {props{OS: eks.WindowsCore2022, SSH: eks.SSH{PublicKey: rsaKey}}, ""},
		"ED25519 on Windows":     {props{OS: eks.WindowsCore2022, SSH: eks.SSH{PublicKey: edKey}}, "ssh-key"},
		"a path":                 {key("~/.ssh/id_ed25519.pub"), "ssh-key"},
		"blank":                  {key(" \n"), "ssh-key"},
		"ECDSA":                  {key("ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTY="), "ssh-key"},
		"a type alone":           {key("ssh-rsa"), "ssh-key"},
		"cut short":              {key(rsaKey[:len(rsaKey)-8]), "ssh-key"},
		"too long":               {key(edKey + "AAAA"), "ssh-key"},
		"not base64":             {key(edKey + "!"), "ssh-key"},
		"under another type":     {key(strings.Replace(edKey, "ssh-ed25519", "ssh-rsa", 1)), "ssh-key"},
		"two keys":               {key(edKey + "\n" + otherKey), "ssh-key"},
		"a token":                {key(*awscdk.Fn_ImportValue(new("key"))), "literal-needed"},
		"beside KeyPair":         {props{KeyPair: "ops", SSH: eks.SSH{PublicKey: edKey}}, "conflicting-props"},
		"everyone":               {from("0.0.0.0/0", "::/0"), "?ssh-open-to-world"},
		"everyone on IPv6":       {from(officeRange, "::/0"), "?ssh-open-to-world"},
		"a public /8":            {from("11.0.0.0/8"), "?ssh-open-to-world"},
		"past the private range": {from("10.0.0.0/7"), "?ssh-open-to-world"},
		"near misses":            {from("10.0.0.0/8", "11.0.0.0/9", "fc00::/7", "fd00::/8", "2001:db8::/32", *awscdk.Fn_ImportValue(new("range"))), ""},
		"an address":             {from("203.0.113.7"), "cidr"},
		"a group's name":         {props{SSH: eks.SSH{SecurityGroupIDs: []string{"bastion"}}}, "id-syntax"},
		"60 sources":             {from(ranges(60)...), ""},
		"61 sources":             {from(ranges(61)...), "?security-group-quota"},
		"five groups":            {props{SecurityGroupIDs: fourGroups, SSH: eks.SSH{PublicKey: edKey}}, ""},
		"six groups":             {props{SecurityGroupIDs: fourGroups, SSH: everySSHProp()}, "?security-group-quota"},
	} {
		assert.Equal(t, c.want, raisedBy(c.props), name)
	}
	require.ErrorContains(t, props{LaunchTemplate: eks.LaunchTemplate{ID: "lt-0a", Version: "1"}, SSH: everySSHProp()}.Validate(), "SSH: ")

	app, stack, cluster := workers(t)
	eks.NewNodegroup(stack, "Nodes", cluster, new(from("0.0.0.0/0")))
	st.Warned(t, app, "ssh-open-to-world") // and not a second time by CDK's validator
}

func TestAPrivateKeyIsNeverRepeated(t *testing.T) {
	_, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	file := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	secret := strings.Split(file, "\n")[1]
	for name, text := range map[string]string{
		"PEM": file, "OpenSSH": strings.ReplaceAll(file, "PRIVATE", "OPENSSH PRIVATE"), "PuTTY": "PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\n" + secret,
		"after the public key": edKey + " " + strings.ReplaceAll(file, "\n", " "), "its data alone": secret, "as a public key's data": "ssh-ed25519 " + secret,
		"beside a token": file + *awscdk.Fn_ImportValue(new("key")),
	} {
		app, stack, cluster := workers(t)
		p := props{SSH: eks.SSH{PublicKey: text}}
		managed := eks.NewNodegroup(stack, "Managed", cluster, &p)
		own := eks.NewSelfManagedGroup(stack, "Own", cluster, &eks.SelfManagedGroupProps{SSH: p.SSH, KeyPair: "ops"})
		err := stacks.Synth(app)
		require.ErrorContains(t, err, "SSH.PublicKey: ", name)
		assert.NotContains(t, fmt.Sprint(err, p.Validate(), p.Findings()), secret[len(secret)-16:], name)
		assert.Nil(t, managed.CfnKeyPair(), name)
		assert.Nil(t, own.CfnKeyPair(), name)
	}
	assert.ErrorContains(t, props{SSH: eks.SSH{PublicKey: file}}.Validate(), "is a private key")
}

func TestTheComparisonOfSSH(t *testing.T) {
	settings := map[string]eks.SSH{
		"none": {}, "key": {PublicKey: edKey}, "comment": {PublicKey: edKey + " ops"}, "other key": {PublicKey: otherKey},
		"one source": {PublicKey: edKey, CIDRs: []string{officeRange}}, "two sources": everySSHProp(),
	}
	versions := func(define func(awscdk.Stack, eks.SSH)) map[string]version {
		all := map[string]version{}
		for name, ssh := range settings {
			all[name] = func(stack awscdk.Stack) { define(stack, ssh) }
		}
		return all
	}
	steps := func(relaunch string) []step {
		return []step{
			{"none", "key", relaunch, nil},
			{"key", "none", relaunch, nil},
			{"key", "other key", relaunch, nil},
			{"key", "comment", "", nil},
			{"key", "one source", relaunch, nil},
			{"one source", "key", relaunch, nil},
			{"one source", "two sources", "", nil},
			{"two sources", "one source", "WARNING unjudged-change", naming("SecurityGroupIngress", "NodesSsh")},
		}
	}
	t.Run("managed", func(t *testing.T) {
		deployInSteps(t, versions(func(s awscdk.Stack, ssh eks.SSH) { eks.NewNodegroup(s, "Nodes", importProd(s), &props{SSH: ssh}) }), steps("WARNING nodes-rolled"))
	})
	selfManaged := func(refresh eks.Refresh) map[string]version {
		return versions(func(s awscdk.Stack, ssh eks.SSH) {
			eks.NewSelfManagedGroup(s, "Nodes", importProd(s), &eks.SelfManagedGroupProps{SSH: ssh, ReleaseVersion: pinned, Refresh: refresh})
		})
	}
	t.Run("self-managed", func(t *testing.T) { deployInSteps(t, selfManaged(eks.Refresh{}), steps("WARNING nodes-rolled")) })
	t.Run("without a refresh", func(t *testing.T) {
		const outdated = "WARNING nodes-outdated"
		deployInSteps(t, selfManaged(eks.Refresh{Disabled: true}), append(steps(outdated), step{"one source", "none", outdated, naming("still use NodesSsh")}))
	})
}

func TestAKeyLetsOtherEditsDeployInPlace(t *testing.T) {
	group := func(p props) version {
		p.SSH = everySSHProp()
		return func(stack awscdk.Stack) { eks.NewNodegroup(stack, "Nodes", importProd(stack), &p) }
	}
	team := map[string]string{"team": "data"}
	deployInSteps(t, map[string]version{"before": group(props{}), "after": group(props{Tags: team, Labels: team, Update: eks.Update{MaxUnavailable: 2}})},
		[]step{{"before", "after", "", nil}, {"after", "before", "", nil}})
}
