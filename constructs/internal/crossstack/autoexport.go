package crossstack

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/rules"
)

// stacksBehind maps the other deployed stacks that value refers to onto the construct it means there.
func stacksBehind(reader cdkapp.Site, value string) (stacks map[*cdkapp.Stack]string) {
	for _, target := range cdkapp.Targets(value) {
		if site := cdkapp.At(awscdk.Stack_Of(target)); !site.DeploysWith(reader) {
			if stacks == nil {
				stacks = map[*cdkapp.Stack]string{}
			}
			stacks[site.Stack.Top] = *target.Node().Path()
		}
	}
	return stacks
}

// WarnOfAutoExports warns about values for which CDK will add an export of its own to the publisher's stack.
func (s *Source) WarnOfAutoExports(reader cdkapp.Site, values ...string) {
	owner := s.Owner()
	if owner == nil || owner.ResolvesDirectly(reader) {
		return
	}
	reader.Check(func(l *check.List) {
		for _, value := range values {
			if path, exported := stacksBehind(reader, value)[owner.Site.Stack.Top]; exported {
				l.Report(rules.LiveReference, "", "it refers to %s, so CDK adds an output to the stack of %s, and removes it when this construct is removed. Move that resource to another stack, or pass a literal.",
					path, s.Subject)
			}
		}
	})
}

func warnOfCertificateExport(reader cdkapp.Site, certificate string) {
	if len(stacksBehind(reader, certificate)) == 0 {
		return
	}
	reader.Check(func(l *check.List) {
		l.Report(rules.CertificateExport, "", "it needs the cluster's CA data from another stack, whose deploy fails if CDK exports it: it is longer than an export may be. Call ClusterFromCDK in the cluster's own stack, which publishes it as an SSM parameter.")
	})
}
