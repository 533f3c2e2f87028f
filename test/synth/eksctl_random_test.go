package synth_test

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/constructs/kubectl"
	"github.com/ekskit/ekskit/stacks"
	"github.com/ekskit/ekskit/stacks/eksctl"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

var eksctlRounds = flag.Int("eksctl-rounds", 1, "multiplies the number of random eksctl files")

func randomOptions(r *rand.Rand, layer string) eksctl.Options {
	coin := func() bool { return r.IntN(2) == 0 }
	o := eksctl.Options{FargateProfiles: coin(), PublicKeys: map[string]string{eksctlKeyPath: edKey}}
	if coin() {
		o.Match = eksctl.Match{Subnets: coin(), ManagedAddons: coin(), AddonRoles: coin(), NodePolicies: coin(), SSH: coin(), IMDSv1: coin(), NarrowBoundary: coin(), Karpenter: coin()}
	}
	if coin() {
		o.Kubectl = &kubectl.Props{LayerFile: layer}
	}
	if coin() {
		o.VpcCIDR = mostly(anyOf("10.0.0.0/16", "172.20.0.0/16"), "10.0.0.1/16", "fd00::/56", "all")(r).(string)
	}
	if r.IntN(4) > 0 {
		o.VpcID, o.ImageIDs = "vpc-0123456789abcdef0", map[string]string{"c": imageID}
		o.AddonVersions = map[string]string{"vpc-cni": "v1.19.2-eksbuild.1", "coredns": "v1.19.2-eksbuild.1"}
		o.InstanceTypes = map[string][]string{"a": {"t3.medium", "t3a.medium"}, "b": {"m7g.large"}}
		o.SubnetIDs, o.RouteTableIDs = map[string]string{"vpc.subnets.private.eu-west-1a": twoSubnets[0].ID}, map[string]string{}
		for _, subnet := range numbered(5, "subnet-0123456789abcdef%d") {
			o.RouteTableIDs[subnet.(string)] = anyOf("rtb-0123456789abcdef0", "rtb-0123456789abcdef1")(r).(string)
		}
	}
	return o
}

var (
	lineOfFile      = regexp.MustCompile(`\bcluster\.yaml:(\d+)\b`)
	severeViolation = regexp.MustCompile(`"severity":\s*"(error|fatal)"`)
	// reportHeading matches the lines of a report that are not a problem.
	reportHeading = regexp.MustCompile(`^(ekskit found \d+ problems?:|.*Validation failed.*validation-report\.json.*|\s*)$`)
)

// validatorObjects reports whether CDK's validator found what would fail a user's app.
func validatorObjects(t *testing.T, app awscdk.App) bool {
	t.Helper()
	report, err := os.ReadFile(filepath.Join(*app.Outdir(), "validation-report.json"))
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(t, err)
	}
	return severeViolation.Match(report)
}

// checkRandomFiles takes a parse that returns how to define the file's stacks.
func checkRandomFiles(t *testing.T, count int, parse func(eksctl.Options, []byte) (func(constructs.Construct), error)) {
	t.Helper()
	layer, passed, failed := softwareLayerFile(t), 0, 0
	count *= *eksctlRounds
	for seed := range count {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 0))
			options := randomOptions(r, layer)
			var define func(constructs.Construct)
			content := drawFile(r, anyClusterConfig, func(content []byte) (err error) {
				define, err = parse(options, content)
				return err
			})
			if content == nil {
				return
			}
			inStage := r.IntN(4) == 0
			synth := func(app awscdk.App) error {
				var scope constructs.Construct = app
				if inStage {
					scope = awscdk.NewStage(app, jsii.String("live"), &awscdk.StageProps{Env: &awscdk.Environment{Account: jsii.String(account)}})
				}
				require.NotPanics(t, func() { define(scope) }, "%+v\n%s", options, content)
				return stacks.Synth(app)
			}
			app := st.App(t)
			err := synth(app)
			if err == nil && validatorObjects(t, app) { // only then, since such an app prints every warning
				err = synth(st.App(t, st.Context{"@aws-cdk/core:failSynthOnValidationErrors": nil}))
				require.Error(t, err)
			}
			if err == nil {
				passed++
				return
			}
			failed++
			t.Log(err)
			assert.Regexp(t, lineOfFile, err.Error())
			for problem := range strings.Lines(err.Error()) {
				if problem = strings.TrimSpace(problem); !reportHeading.MatchString(problem) {
					match := lineOfFile.FindStringSubmatch(problem)
					require.NotNil(t, match, "%s\n%+v\n%s", problem, options, content)
					line, _ := strconv.Atoi(match[1])
					assert.True(t, line >= 1 && line <= bytes.Count(content, []byte("\n")), "%s\n%s", problem, content)
				}
			}
		})
	}
	t.Logf("of %d files, %d synthesized and %d failed only at synthesis", count, passed, failed)
	assert.Greater(t, passed+failed, count/2, "too few random files were accepted to tell anything")
	assert.Greater(t, passed, count/4, "too few random files synthesized")
	assert.Positive(t, failed, "no random file failed only at synthesis")
}

// clusterOfFile adds what the file lacks, as the program must, or imports the cluster if the file has no subnets. A
// forgetful program does neither.
func clusterOfFile(scope constructs.Construct, c eks.ClusterAttributes, forgetful bool) eks.ICluster {
	if forgetful {
		return eks.ClusterFromAttributes(scope, "Cluster", &c)
	}
	if len(c.PrivateSubnets) == 0 {
		return eks.ImportCluster(scope, "Cluster", &eks.ImportProps{Name: c.Name, Version: c.Version, IPFamily: c.IPFamily})
	}
	c.Endpoint, c.CertificateAuthority = "https://example.com", "Q0E="
	c.VpcID, c.SecurityGroupID, c.ServiceCIDR = "vpc-0123456789abcdef0", "sg-0123456789abcdef9", cmp.Or(c.ServiceCIDR, "172.20.0.0/16")
	if c.IPFamily == eks.IPv6 {
		c.ServiceCIDR = "fd00::/108"
	}
	return eks.ClusterFromAttributes(scope, "Cluster", &c)
}

func TestEksctlRandomFilesFailOnlyWithALine(t *testing.T) {
	t.Run("cluster", func(t *testing.T) {
		checkRandomFiles(t, 50, func(o eksctl.Options, content []byte) (func(constructs.Construct), error) {
			config, err := o.Parse("cluster.yaml", content)
			return func(scope constructs.Construct) { config.NewPlatform(scope) }, err
		})
	})
	t.Run("nodegroups", func(t *testing.T) {
		checkRandomFiles(t, 40, func(o eksctl.Options, content []byte) (func(constructs.Construct), error) {
			groups, err := o.ParseNodegroups("cluster.yaml", content)
			return func(scope constructs.Construct) {
				groups.NewStacks(scope, clusterOfFile(scope, groups.Cluster, len(content)%4 == 0))
			}, err
		})
	})
}
