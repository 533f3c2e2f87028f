package account

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/live"
)

var notInEKS = absence{code: "ResourceNotFoundException"}

func addEKS(ctx context.Context, config aws.Config, a *live.Account) {
	client := eks.NewFromConfig(config)
	addClusters(ctx, client, a)
	addClusterLists(ctx, client, a)
	addCatalogue(ctx, client, a)
}

func addClusters(ctx context.Context, client *eks.Client, a *live.Account) {
	a.Clusters = live.Remember(func(live.All) ([]string, error) {
		return everyPage(ctx, eks.NewListClustersPaginator(client, nil), func(page *eks.ListClustersOutput) []string { return page.Clusters })
	})
	a.Cluster = live.Remember(func(name string) (*live.Cluster, error) {
		out, err := client.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &name})
		if err != nil {
			return nil, unless(err, notInEKS)
		}
		c := orZero(out.Cluster)
		network, addresses := orZero(c.ResourcesVpcConfig), orZero(c.KubernetesNetworkConfig)
		return &live.Cluster{
			Version: kube.ParseMinor(orZero(c.Version)), Status: string(c.Status), VPC: orZero(network.VpcId), Subnets: network.SubnetIds,
			IPv6: addresses.IpFamily == types.IpFamilyIpv6, DeletionProtection: orZero(c.DeletionProtection),
			Endpoint: orZero(c.Endpoint), CertificateAuthority: orZero(orZero(c.CertificateAuthority).Data),
			ServiceRange: cmp.Or(orZero(addresses.ServiceIpv6Cidr), orZero(addresses.ServiceIpv4Cidr)),
			OnlyAWSAuth:  orZero(c.AccessConfig).AuthenticationMode == types.AuthenticationModeConfigMap,
		}, nil
	})
	a.Nodegroup = live.Remember(func(group live.InCluster) (*live.Nodegroup, error) {
		out, err := client.DescribeNodegroup(ctx, &eks.DescribeNodegroupInput{ClusterName: &group.Cluster, NodegroupName: &group.Name})
		if err != nil {
			return nil, unless(err, notInEKS)
		}
		g := orZero(out.Nodegroup)
		size := orZero(g.ScalingConfig)
		return &live.Nodegroup{
			Size: sizeOf(size.MinSize, size.DesiredSize, size.MaxSize), Version: kube.ParseMinor(orZero(g.Version)), Release: orZero(g.ReleaseVersion), Status: string(g.Status),
			Issues: each(orZero(g.Health).Issues, func(i types.Issue) live.HealthIssue {
				return live.HealthIssue{Code: string(i.Code), Message: orZero(i.Message)}
			}),
		}, nil
	})
	a.AddonVersion = live.Remember(func(addon live.InCluster) (string, error) {
		out, err := client.DescribeAddon(ctx, &eks.DescribeAddonInput{ClusterName: &addon.Cluster, AddonName: &addon.Name})
		return orZero(orZero(orZero(out).Addon).AddonVersion), unless(err, notInEKS)
	})
	a.Insights = live.Remember(func(upgrade live.Upgrade) ([]live.Insight, error) {
		filter := &types.InsightsFilter{Categories: []types.Category{types.CategoryUpgradeReadiness}, KubernetesVersions: []string{upgrade.To.String()}}
		if upgrade.Back {
			filter = &types.InsightsFilter{Categories: []types.Category{types.CategoryRollbackReadiness}}
		}
		pages := eks.NewListInsightsPaginator(client, &eks.ListInsightsInput{ClusterName: &upgrade.Cluster, Filter: filter})
		return everyPage(ctx, pages, func(page *eks.ListInsightsOutput) []live.Insight {
			return each(page.Insights, func(i types.InsightSummary) live.Insight {
				return live.Insight{ID: orZero(i.Id), Name: orZero(i.Name), Status: string(orZero(i.InsightStatus).Status), Reason: orZero(orZero(i.InsightStatus).Reason)}
			})
		})
	})
}

func sizeOf(least, desired, most *int32) live.Size {
	return live.Size{Min: int(orZero(least)), Desired: int(orZero(desired)), Max: int(orZero(most))}
}

func addClusterLists(ctx context.Context, client *eks.Client, a *live.Account) {
	list := func(read func(cluster *string) ([]string, error), more ...absence) live.Query[string, []string] {
		return live.Remember(func(cluster string) ([]string, error) {
			names, err := read(&cluster)
			return names, unless(err, append([]absence{notInEKS}, more...)...)
		})
	}
	a.Nodegroups = list(func(cluster *string) ([]string, error) {
		pages := eks.NewListNodegroupsPaginator(client, &eks.ListNodegroupsInput{ClusterName: cluster})
		return everyPage(ctx, pages, func(page *eks.ListNodegroupsOutput) []string { return page.Nodegroups })
	})
	a.FargateProfiles = list(func(cluster *string) ([]string, error) {
		pages := eks.NewListFargateProfilesPaginator(client, &eks.ListFargateProfilesInput{ClusterName: cluster})
		return everyPage(ctx, pages, func(page *eks.ListFargateProfilesOutput) []string { return page.FargateProfileNames })
	})
	a.Addons = list(func(cluster *string) ([]string, error) {
		pages := eks.NewListAddonsPaginator(client, &eks.ListAddonsInput{ClusterName: cluster})
		return everyPage(ctx, pages, func(page *eks.ListAddonsOutput) []string { return page.Addons })
	})
	a.AccessEntries = list(func(cluster *string) ([]string, error) {
		pages := eks.NewListAccessEntriesPaginator(client, &eks.ListAccessEntriesInput{ClusterName: cluster})
		return everyPage(ctx, pages, func(page *eks.ListAccessEntriesOutput) []string { return page.AccessEntries })
	}, absence{"InvalidRequestException", "authentication mode"}) // a cluster that has only aws-auth
	a.Associations = list(func(cluster *string) ([]string, error) {
		pages := eks.NewListPodIdentityAssociationsPaginator(client, &eks.ListPodIdentityAssociationsInput{ClusterName: cluster})
		return everyPage(ctx, pages, func(page *eks.ListPodIdentityAssociationsOutput) []string {
			return each(page.Associations, func(a types.PodIdentityAssociationSummary) string {
				return orZero(a.Namespace) + "/" + orZero(a.ServiceAccount)
			})
		})
	})
}
