package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/stacks"
	"github.com/ekskit/ekskit/test/snapshot"
	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

func TestMain(m *testing.M) { st.Main(m) }

func resourceCounts(t *testing.T, name string) map[string]int {
	t.Helper()
	app := snapshot.NewApp(t)
	apps[name](app, 12)
	require.NoError(t, stacks.Synth(app))
	paths, err := filepath.Glob(filepath.Join(*app.Outdir(), "*.template.json"))
	require.NoError(t, err)
	require.Len(t, paths, 3)
	counts := map[string]int{}
	for _, path := range paths {
		raw, err := os.ReadFile(path)
		require.NoError(t, err)
		var template struct {
			Resources map[string]struct{ Type string }
		}
		require.NoError(t, json.Unmarshal(raw, &template))
		for _, resource := range template.Resources {
			counts[resource.Type]++
		}
	}
	return counts
}

func TestBothAppsMakeTheSameResources(t *testing.T) {
	for _, k := range kinds {
		library, baseline := resourceCounts(t, k.library), resourceCounts(t, k.baseline)
		assert.Equal(t, 12, library["AWS::EKS::Nodegroup"]+library["AWS::AutoScaling::AutoScalingGroup"])

		// What docs/performance.md names as the differences.
		library["AWS::SSM::Parameter"] = baseline["AWS::SSM::Parameter"]
		if library["AWS::IAM::InstanceProfile"] == 2 {
			library["AWS::IAM::InstanceProfile"] = 12
		}
		baseline["AWS::EC2::RouteTable"] -= 3
		baseline["AWS::EC2::SubnetRouteTableAssociation"] -= 3
		delete(baseline, "AWS::EC2::SecurityGroup")
		assert.Equal(t, baseline, library, k.heading)
	}
}

func TestMedian(t *testing.T) {
	itself := func(value float64) float64 { return value }
	assert.InDelta(t, 2, median([]float64{9, 1, 2}, itself), 0)
	assert.InDelta(t, 3, median([]float64{9, 1, 2, 4}, itself), 0)
}

func BenchmarkValidateNodegroup(b *testing.B) {
	props := typicalNodegroup("data")
	b.ReportAllocs()
	for b.Loop() {
		if err := props.Validate(); err != nil {
			b.Fatal(err)
		}
	}
}
