package roles

import (
	"cmp"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/facts"
	"github.com/ekskit/ekskit/internal/token"
)

// aliases maps the tokens for node roles' ARNs, which differ from stack to stack, to the roles.
func aliases(site cdkapp.Site) map[string]facts.Role {
	return cdkapp.Once(site, "", func() map[string]facts.Role { return map[string]facts.Role{} })
}

// Alias records which role a token stands for.
func Alias(site cdkapp.Site, arn string, role facts.Role) {
	if token.In(arn) && !token.IsPlaceholder(arn) {
		aliases(site)[arn] = role
	}
}

// Identify returns the role or user behind an ARN.
func Identify(site cdkapp.Site, arn string) facts.Role {
	return cmp.Or(aliases(site)[arn], facts.Role{ARN: arn})
}
