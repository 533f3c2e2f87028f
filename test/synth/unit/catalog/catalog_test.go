package catalog_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/catalog"
	"github.com/ekskit/ekskit/internal/iamdoc"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/osfamily"
)

func TestVersionTableIsComplete(t *testing.T) {
	require.NotZero(t, catalog.OldestStandard())
	for i, row := range catalog.Versions {
		assert.Equal(t, row, catalog.Version(row.Minor), "the minors must be in order, with no gap")
		assert.NotZero(t, row.Support, row.Minor)
		if i > 0 {
			assert.GreaterOrEqual(t, row.Support, catalog.Versions[i-1].Support, row.Minor)
		}
		isNewest := i == len(catalog.Versions)-1 // only its controllers may still be to come
		if !isNewest || row.Autoscaler != catalog.Unreleased {
			assert.Regexp(t, `^`+regexp.QuoteMeta(row.Minor.String())+`\.\d+$`, row.Autoscaler)
		}
		if !isNewest || row.Karpenter != catalog.Unreleased {
			assert.Regexp(t, `^\d\.\d+(\.\d+)?$`, row.Karpenter, row.Minor)
		}
		assert.Subset(t, osfamily.OperatingSystems(), slices.Concat(row.FirstFor, row.LastFor))
	}
	assert.Equal(t, catalog.Retired, catalog.Version(catalog.Versions[0].Minor-1).Support)
	assert.Zero(t, catalog.Version(catalog.Versions[len(catalog.Versions)-1].Minor+1).Support)
}

func TestRecordsAreWhole(t *testing.T) {
	for _, record := range append(slices.Clone(catalog.Addons), catalog.Karpenter, catalog.Autoscaler) {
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
	for _, record := range catalog.Addons {
		assert.Equal(t, record, catalog.Find(record.Name), "a name may stand once")
	}
	for _, preset := range catalog.Presets {
		assert.NotEqual(t, preset.Document != nil, iamdoc.AWSPolicy(preset.Managed) != "", preset.Name)
	}
}
