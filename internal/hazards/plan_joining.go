package hazards

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/live"
	"github.com/ekskit/ekskit/internal/osfamily"
)

var bootstrapStaleRule = declareForPlan("bootstrap-stale", "Fails; a warning for the CA", nodes, "New nodes are told another endpoint, CA or service range than their cluster has")

// launchParts judges what else a group's new nodes need in order to start and join.
func (p *plan) launchParts(r *resource, cluster *live.Cluster, subnets []subnet) {
	missing := func(severity Severity, cause, steps string) {
		p.reportFor(nodes, resourceMissingRule, severity, r.place, cause, steps)
	}
	what, template := "the launch template of "+r.String(), r.launchTemplate()
	if parameter := osfamily.ParseType(r.text("AmiType")).Parameter(r.nodeVersion(), r.text("ReleaseVersion")); parameter != "" && r.text("ReleaseVersion") != "" {
		ask(p, "the release of "+r.String(), p.Account.Parameter, parameter, func(image *string) {
			if image == nil {
				missing(Warning, fmt.Sprintf("AWS lists no release %s of %s in %s, so EKS may refuse it.", r.text("ReleaseVersion"), r.text("AmiType"), p.Account.Region), releaseSteps)
			}
		})
	}
	if id, _ := r.templateReference(); template == nil {
		if version := (live.TemplateVersion{ID: p.literal(id), Version: p.literal(r.templateSpecification().Get("Version").String())}); version.ID != "" && version.Version != "" {
			ask(p, what, p.Account.HasLaunchTemplate, version, func(exists bool) {
				if !exists {
					missing(Fails, fmt.Sprintf("There is no version %s of the launch template %s in %s.", version.Version, version.ID, p.where()), "Correct the id or the version.")
				}
			})
		}
		return
	}
	data := template.get("LaunchTemplateData")
	key := data.Get("KeyName").String()
	if declared := p.after.withRef(r.stack, keyPairKind, key); p.literal(key) != "" && (declared == nil || declared.stays()) {
		ask(p, what, p.Account.HasKeyPair, p.literal(key), func(exists bool) {
			if !exists {
				missing(Fails, fmt.Sprintf("There is no key pair %s in %s.", short(p.literal(key)), p.where()), "Correct the name, or import the key in this region.")
			}
		})
	}
	for _, written := range slices.Concat(data.Get("SecurityGroupIds").Strings(), cfn.ListOf(data.Get("NetworkInterfaces.*.Groups").Possible()...).Strings()) {
		if id := p.literal(written); id != "" && len(subnets) > 0 && subnets[0].VPC != "" {
			ask(p, what, p.Account.SecurityGroups, subnets[0].VPC, func(groups []live.SecurityGroup) {
				if !slices.ContainsFunc(groups, func(group live.SecurityGroup) bool { return group.ID == id }) {
					missing(Fails, fmt.Sprintf("The nodes' VPC %s has no security group %s.", subnets[0].VPC, short(id)), "Correct the id.")
				}
			})
		}
	}
	if cluster != nil {
		p.bootstrap(r, data.Get("UserData").String(), cluster)
		p.nodeEntry(r)
	}
}

const releaseSteps = "Correct ReleaseVersion or the pin. `ekskit update` writes the newest release."

var (
	endpointInText = regexp.MustCompile(`(?i)https://[0-9a-f]{32}\.[\w.-]*eks[\w.-]+`)
	rangeInText    = regexp.MustCompile(`(?m)^ {4,}cidr: "?([0-9a-f.:]+/\d+)`)
)

// encodedCertificate is how a PEM certificate begins in base64.
const encodedCertificate = "LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0t"

// bootstrap judges only what is written out in the user data.
func (p *plan) bootstrap(r *resource, userData string, cluster *live.Cluster) {
	const steps = "Copy the cluster's values from `aws eks describe-cluster` into its attributes."
	endpoint, services := endpointInText.FindString(userData), rangeInText.FindStringSubmatch(userData)
	switch {
	case endpoint == "" || cluster.Endpoint == "":
	case !strings.EqualFold(endpoint, cluster.Endpoint):
		p.report(bootstrapStaleRule, Fails, r.place, fmt.Sprintf("New nodes would try to join %s, and the cluster is at %s.", endpoint, cluster.Endpoint), steps)
	case services != nil && cluster.ServiceRange != "" && services[1] != cluster.ServiceRange:
		p.report(bootstrapStaleRule, Fails, r.place, fmt.Sprintf("New nodes would look for DNS in %s, and the cluster's services are in %s.", services[1], cluster.ServiceRange), steps)
	case strings.Contains(userData, encodedCertificate) && !strings.Contains(userData, cluster.CertificateAuthority):
		p.report(bootstrapStaleRule, Warning, r.place, "The user data has another CA than the cluster, so new nodes may not trust it.", steps)
	}
}

// nodeRoleArn is that of a nodegroup, or of a self-managed group whose instance profile and role are in sight.
func (r *resource) nodeRoleArn() string {
	if profile := r.instanceProfile(); r.Type == scalingKind && profile != nil {
		for _, name := range profile.get("Roles").Strings() {
			if role := r.stack.side.withRef(r.stack, roleKind, name); role != nil {
				return role.Attribute("Arn").String()
			}
		}
	}
	return r.text("NodeRole")
}

// nodeEntry reports a declared entry that is gone. EKS creates one by itself only for a new nodegroup.
func (p *plan) nodeEntry(r *resource) {
	written, cluster := r.nodeRoleArn(), p.literal(r.clusterName())
	entry := p.after.nearest(r.stack, entryKind, "access", (*resource).access, r.clusterName()+" "+principalKey(written))
	if arn := p.literal(written); arn != "" && entry != nil && entry.stays() && (r.stays() || r.Type == scalingKind) {
		ask(p, "the access entry of the nodes of "+r.String(), p.Account.AccessEntries, cluster, func(principals []string) {
			if !slices.Contains(principals, arn) {
				p.reportFor(nodes, resourceMissingRule, Fails, r.place, fmt.Sprintf("The access entry of %s has been deleted, so new nodes cannot join.", arn),
					fmt.Sprintf("Run `aws eks create-access-entry --cluster-name %s --principal-arn %s --type %s` first.", cluster, arn, entry.text("Type")))
			}
		})
	}
}
