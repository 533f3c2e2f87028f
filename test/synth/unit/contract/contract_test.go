package contract_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/ekskit/ekskit/internal/contract"
)

func TestNamesAreValidAndNeverCollide(t *testing.T) {
	type published struct {
		cluster string
		entry   contract.Entry
	}
	generator := rapid.Custom(func(t *rapid.T) published {
		role := rapid.StringMatching(`[a-]{0,2}`).Draw(t, "role")
		return published{
			rapid.StringMatching(`(a|aws|ssm)[a_-]{0,3}`).Draw(t, "cluster"),
			rapid.SampledFrom([]contract.Entry{contract.ClusterName, contract.VPC, contract.Endpoint, contract.Subnets(true, ""), contract.Subnets(true, "us-east-1a"), contract.RoleARN(role), contract.RoleName(role)}).Draw(t, "entry"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		owners := map[string]published{}
		for _, p := range rapid.SliceOfN(generator, 50, 200).Draw(t, "published") {
			name := p.entry.Name(p.cluster)
			if p.entry.Export {
				assert.Regexp(t, `^[A-Za-z0-9:-]+$`, name)
			} else {
				assert.Regexp(t, `^/ekskit/[\w./-]+$`, name)
			}
			if owner, taken := owners[name]; taken {
				assert.Equal(t, owner, p)
			}
			owners[name] = p
		}
	})
}
