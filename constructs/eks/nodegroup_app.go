package eks

import (
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"

	"github.com/ekskit/ekskit/internal/ami"
	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/token"
)

const nodegroupQuota = 30

// nodegroupFacts is what the checks on the whole app need of a nodegroup, kept even when its props are refused.
type nodegroupFacts struct {
	windows, podsReachRole, privateSubnets, publicSubnets bool
	scaling                                               Scaling
}

func (b *nodegroupBuilder) facts() nodegroupFacts {
	return nodegroupFacts{
		windows:        b.image.Family() == ami.Windows,
		podsReachRole:  b.IMDS == IMDSPods || b.ownTemplate(),
		privateSubnets: !b.Subnets.Public && len(b.Subnets.IDs) == 0,
		publicSubnets:  b.Subnets.Public,
		scaling:        b.scaling,
	}
}

// declare makes the nodegroup known to the rest of the app, and sets up the checks that need all of it.
func (b *nodegroupBuilder) declare(resource awscdk.CfnResource, facts nodegroupFacts) {
	site, cluster := b.site, b.cluster
	if size := facts.scaling; !facts.windows && size.mostRunning() > 0 {
		cdkapp.Declare(site, cluster.name, cdkapp.Nodes{
			Resource: resource, Count: size.mostRunning(), MayBeEmpty: size.Desired == 0, Labels: maps.Clone(b.Labels),
			Taints: slices.DeleteFunc(slices.Clone(b.taints), func(taint kube.Taint) bool { return taint.Effect == string(PreferNoSchedule) }),
		})
	}
	if token.Literal(b.Name) != "" {
		cdkapp.Claim(site, "the nodegroup "+b.Name+" of "+cluster.name, "Names are unique in a cluster: choose another, or leave it out.")
	}
	b.role.target().useRole(site, roleUse{podsMayReach: facts.podsReachRole})
	if source := b.role.feed.source(); source != nil && !source.broken && (source.madeRole == nil || source.madeRole.entry == nil) {
		claimEntry(site, cluster, b.role.arn(site), false)
	}
	cluster.feed.warnIfCarried(site, b.carriedValues()...)
	if b.ownTemplate() {
		b.inspectOwnTemplate()
	}
	countNodegroup(site, cluster)
	site.Later(func(l *check.List) { facts.checkAgainstCluster(l, site, cluster) })
}

// mostRunning is how many nodes a deploy can count on at best.
func (s Scaling) mostRunning() int {
	if s.OmitDesired {
		return s.Max
	}
	return s.Desired
}

type nodegroupCount struct{ n int }

func countNodegroup(site cdkapp.Site, cluster *clusterView) {
	count, counted := cdkapp.First[*nodegroupCount](site, cluster.name)
	if !counted {
		cdkapp.Declare(site, cluster.name, &nodegroupCount{1})
		return
	}
	if count.Value.n++; count.Value.n == nodegroupQuota+1 {
		site.Check(func(l *check.List) {
			l.Report(check.EKSQuota, "", "this is nodegroup %d of %s, and EKS's default quota is %d. Have it raised, or merge some.", count.Value.n, cluster.name, nodegroupQuota)
		})
	}
}

func (f nodegroupFacts) checkAgainstCluster(l *check.List, site cdkapp.Site, cluster *clusterView) {
	if source := cluster.feed.source(); source != nil && f.publicSubnets {
		checkPublicAddresses(l, source.values[contract.Subnets(true, "")])
	}
	owned := cluster.owned()
	if owned == nil {
		return
	}
	if f.privateSubnets && owned.props.NewVpc.NAT == NATNone {
		l.Report(check.NoEgress, "Subnets", "the private subnets have no NAT, so these nodes join only through VPC endpoints for ecr.api, ecr.dkr, s3, ec2 and eks-auth. Add those, or use public subnets.")
	}
	if !f.windows {
		return
	}
	if !owned.props.Windows {
		l.Report(check.WindowsNotEnabled, "OS", "the cluster %s is not prepared for Windows, so pods may get no addresses. Set Windows in its props, or acknowledge this if you prepare its role and the VPC CNI yourself.", cluster.name)
	}
	if _, linux := cdkapp.First[cdkapp.Nodes](site, cluster.name); !linux {
		l.Report(check.WindowsNeedsLinux, "OS", "CoreDNS runs only on Linux, and this app gives %s no Linux node. Add a Linux nodegroup.", cluster.name)
	}
}

func checkPublicAddresses(l *check.List, subnetIDs string) {
	for id := range strings.SplitSeq(subnetIDs, ",") {
		if subnet, made := cdkapp.Behind[awsec2.CfnSubnet](id); made && cdkapp.IsFalse(subnet.MapPublicIpOnLaunch()) {
			l.Report(check.PublicSubnetNoAddress, "Subnets.Public", "%s seems to give instances no public address, and EKS refuses a nodegroup in such a public subnet. Set MapPublicIpOnLaunch there, or use private subnets.", *subnet.Node().Path())
			return
		}
	}
}
