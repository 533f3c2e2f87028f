package catalog

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/osfamily"
)

func TestVersionTableIsComplete(t *testing.T) {
	require.NotZero(t, OldestStandard())
	for i, row := range Versions {
		assert.Equal(t, row, Version(row.Minor), "the minors must be in order, with no gap")
		assert.NotZero(t, row.Support, row.Minor)
		if i > 0 {
			assert.GreaterOrEqual(t, row.Support, Versions[i-1].Support, row.Minor)
		}
		isNewest := i == len(Versions)-1 // only its controllers may still be to come
		if !isNewest || row.Autoscaler != Unreleased {
			assert.Regexp(t, `^`+regexp.QuoteMeta(row.Minor.String())+`\.\d+$`, row.Autoscaler)
		}
		if !isNewest || row.Karpenter != Unreleased {
			assert.Regexp(t, `^\d\.\d+(\.\d+)?$`, row.Karpenter, row.Minor)
		}
		assert.Subset(t, osfamily.OperatingSystems(), slices.Concat(row.FirstFor, row.LastFor))
	}
	assert.Equal(t, Retired, Version(Versions[0].Minor-1).Support)
	assert.Zero(t, Version(Versions[len(Versions)-1].Minor+1).Support)
}

func TestRecordsAreWhole(t *testing.T) {
	for _, record := range append(slices.Clone(Addons), Karpenter, Autoscaler) {
		assert.True(t, kube.IsEKSName(record.Name, 100), record.Name)
		if len(record.ServiceAccounts) > 0 {
			assert.True(t, kube.IsNamespace(record.Namespace), "%s needs the namespace of its service accounts", record.Name)
		}
		if record.NeedsRole || record.EksctlAttachesPolicy {
			assert.NotEmpty(t, record.ServiceAccount(), record.Name)
			for _, policy := range append([]string{record.Policy}, record.OtherPolicies...) {
				assert.NotEmpty(t, iamdoc.AWSPolicy(policy), "%s: AWS has no policy %q", record.Name, policy)
			}
		}
	}
	for _, record := range Addons {
		assert.Equal(t, record, Find(record.Name), "a name may stand once")
	}
	for _, preset := range Presets {
		assert.NotEqual(t, preset.Document != nil, iamdoc.AWSPolicy(preset.Managed) != "", preset.Name)
	}
}
