package cdkapp

import (
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
)

// ExpectOIDCProvider warns if this app makes the cluster, and makes it without an IAM OIDC provider.
func (s Site) ExpectOIDCProvider(cluster string) {
	s.Later(func(l *check.List) {
		if traits, made := First[contract.Traits](s, cluster); made && !traits.Value.OIDCProvider {
			l.Report(check.OIDCProviderUnseen, "IRSA", "the cluster %s makes no IAM OIDC provider, without which pods get no credentials. Set OIDCProvider in its props, or acknowledge this if you make one.", cluster)
		}
	})
}
