// Package pins_test follows pins from AWS's answers through the file to the templates.
package pins_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/constructs/eks"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/live"
	"github.com/ekskit/ekskit/internal/pins"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestMain(m *testing.M) { st.Main(m) }

const (
	account  = "111122223333"
	standard = "AL2023_x86_64_STANDARD"
	july     = "1.35.2-20260714"
	rocket   = "1.50.0-0a1b2c3d"

	standardParameter = "/aws/service/eks/optimized-ami/1.35/amazon-linux-2023/x86_64/standard/recommended/release_version"
)

type list = []string

func addon(minor kube.Minor, name string) pins.Key {
	return pins.Key{Cluster: "prod", Kubernetes: minor, Kind: pins.Addon, Name: name}
}

func image(minor kube.Minor, name string) pins.Key {
	return pins.Key{Cluster: "prod", Kubernetes: minor, Kind: pins.Image, Name: name}
}

// fileOf writes a file, and returns its path.
func fileOf(t *testing.T, set pins.Set) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ekskit.pins.json")
	require.NoError(t, os.WriteFile(path, set.Encode(), 0o600))
	return path
}

func newProd(scope constructs.Construct, version, file string) *eks.Cluster {
	return eks.NewCluster(scope, "Cluster", &eks.ClusterProps{Name: "prod", Version: version, Pins: file, Admins: list{"arn:aws:iam::" + account + ":role/Admin"}})
}

// workers returns an app with one stack, "workers", and a cluster imported into it.
func workers(t *testing.T, file string) (awscdk.App, awscdk.Stack, eks.ICluster) {
	t.Helper()
	app := st.App(t)
	stack := st.Stack(app, "workers")
	return app, stack, eks.ImportCluster(stack, "Cluster", &eks.ImportProps{Name: "prod", Version: "1.35", Pins: file})
}

func wantedKeys(t *testing.T, dir string) (keys []pins.Key) {
	t.Helper()
	wants, err := pins.ReadWants(dir)
	require.NoError(t, err)
	for _, want := range wants {
		keys = append(keys, want.Key)
	}
	return keys
}

// region stands in for AWS. An offer that ends in * is the default.
type region struct {
	name                string
	offers              map[live.AddonFor]list
	running, parameters map[string]string
	// These fail the calls of that name.
	offersFail, runningFails, parameterFails error
}

func (r region) account() *live.Account {
	return &live.Account{
		ID: account, Region: r.name,
		AddonOffers: func(key live.AddonFor) (offers []live.AddonOffer, _ error) {
			for _, version := range r.offers[key] {
				if last := len(version) - 1; version[last] == '*' {
					offers = append(offers, live.AddonOffer{Version: version[:last], Default: true})
				} else {
					offers = append(offers, live.AddonOffer{Version: version})
				}
			}
			return offers, r.offersFail
		},
		AddonVersion: func(key live.InCluster) (string, error) { return r.running[key.Name], r.runningFails },
		Parameter: func(name string) (*string, error) {
			if value, exists := r.parameters[name]; exists {
				return &value, r.parameterFails
			}
			return nil, r.parameterFails
		},
	}
}
