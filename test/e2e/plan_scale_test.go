package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// growFleet deploys stacks without the CLI until there are so many, and returns their names.
func (p *planner) growFleet(deployed []string, size int) []string {
	p.t.Helper()
	for len(deployed) < size {
		name := fmt.Sprintf("fleet%03d", len(deployed))
		template, err := os.ReadFile(filepath.Join(p.app("fleet"), name+".template.json"))
		require.NoError(p.t, err)
		_, err = p.aws.execute(cfntypes.ChangeSetTypeCreate, name, string(template))
		require.NoError(p.t, err)
		deployed = append(deployed, name)
	}
	return deployed
}

func planGrowingFleet(t *testing.T, plan *planner) {
	t.Log("each stack adds the same few calls")
	const step = 3
	var stacks []string
	var counts []int
	for size := step; size <= 3*step; size += step {
		stacks = plan.growFleet(stacks, size)
		run := plan.under(faults{}, "fleet", stacks...)
		run.assertFinds(t, 0)
		counts = append(counts, len(run.calls))
	}
	assert.Equal(t, counts[1]-counts[0], counts[2]-counts[1], counts)
	assert.Equal(t, 3*step, counts[1]-counts[0], "a stack's template, its resources and its nodegroup")
}

// BenchmarkPlan adds 50 ms to each call. The emulator is one Python process, so its CPU time is a floor under the result.
func BenchmarkPlan(b *testing.B) {
	cdk, aws := startEmulator(b, usual)
	aws.putParameter("/cdk-bootstrap/hnb659fds/version", "30")
	plan := newPlanner(cdk, aws, "scenario=fleets", "stacks=100")
	var stacks []string
	for _, size := range []int{10, 50, 100} {
		stacks = plan.growFleet(stacks, size)
		for _, app := range []string{"fleet", "fleet-upgraded"} {
			warm := plan.under(faults{}, app, stacks...) // moto loads a service at its first call
			require.Zero(b, warm.exitCode, warm.report+warm.errors)
			b.Run(fmt.Sprintf("%s/stacks=%d", app, size), func(b *testing.B) {
				own := *plan
				own.t, own.aws.t, own.calls = b, b, nil
				var seconds, emulatorSeconds float64
				for b.Loop() {
					run := own.under(faults{DelayMS: 50}, app, stacks...)
					require.Equal(b, warm.report, run.report, run.errors)
					seconds += run.took.Seconds()
				}
				for _, call := range own.calls {
					emulatorSeconds += call.CPUSeconds
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(seconds/float64(b.N), "s/op")
				b.ReportMetric(emulatorSeconds/float64(b.N), "emulator-cpu-s/op")
				b.ReportMetric(float64(len(own.calls))/float64(b.N), "calls/op")
			})
		}
	}
}
