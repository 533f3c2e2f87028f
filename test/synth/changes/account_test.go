package changes_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/cfn"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/live"
)

const accountID = "111122223333"

// world is a made-up account. A test deploys templates into it, and then changes it behind their back.
type world struct {
	region     string
	stacks     map[string]*live.Stack
	templates  map[string]string
	resources  map[string]map[string]string
	importers  map[string][]string
	parameters map[string]*string

	clusters map[string]*live.Cluster
	groups   map[live.InCluster]*live.Nodegroup
	addons   map[live.InCluster]string
	// names lists what a cluster has of each other kind, and what the account has under the cluster "".
	names    map[live.InCluster][]string
	insights []live.Insight
	offers   map[live.AddonFor][]live.AddonOffer
	schema   live.AddonSchema

	sizes      map[string]*live.Size
	zones      []live.Zone
	subnets    map[string]*live.Subnet
	tables     []live.RouteTable
	endpoints  []live.Endpoint
	interfaces []live.Interface
	images     map[string]*live.Image
	roles      map[string]*live.Role
	policies   live.RolePolicies
	quotas     map[string]int
	tagged     []live.TaggedResource

	securityGroups []live.SecurityGroup
	noDNS          bool

	// denied is the query that fails, and asked counts the calls of each.
	denied string
	lock   sync.Mutex
	asked  map[string]int
}

func trustOf(services ...string) string {
	return `{"Statement": [{"Effect": "Allow", "Action": ["sts:AssumeRole", "sts:TagSession"], "Principal": {"Service": ["` + strings.Join(services, `.amazonaws.com", "`) + `.amazonaws.com"]}}]}`
}

func newWorld() *world {
	const region = "us-east-1"
	w := &world{
		region: region, stacks: map[string]*live.Stack{}, templates: map[string]string{}, resources: map[string]map[string]string{}, importers: map[string][]string{},
		parameters: map[string]*string{}, clusters: map[string]*live.Cluster{}, groups: map[live.InCluster]*live.Nodegroup{}, addons: map[live.InCluster]string{},
		names: map[live.InCluster][]string{}, offers: map[live.AddonFor][]live.AddonOffer{}, sizes: map[string]*live.Size{}, subnets: map[string]*live.Subnet{},
		images: map[string]*live.Image{}, roles: map[string]*live.Role{}, quotas: map[string]int{}, asked: map[string]int{},
		tables: []live.RouteTable{{Main: true, DefaultTarget: "nat-1"}},
		schema: live.AddonSchema{Validate: func([]byte) []live.SettingProblem { return nil }},
	}
	for i, letter := range "abcd" {
		w.zones = append(w.zones, live.Zone{Name: region + string(letter), ID: "use1-az" + "1243"[i:i+1]})
	}
	for _, name := range []string{"AmazonEKSClusterPolicy", "AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly"} {
		w.policies.Managed = append(w.policies.Managed, "arn:aws:iam::aws:policy/"+name)
	}
	return w
}

func (w *world) addSubnet(id, vpc string, zone int) {
	w.subnets[id] = &live.Subnet{ID: id, VPC: vpc, Zone: w.zones[zone], Free: 4000}
}

func (w *world) addRole(arn string) {
	w.roles[arn[strings.LastIndex(arn, "/")+1:]] = &live.Role{ARN: arn, Trust: trustOf("ec2", "eks", "pods.eks", "eks-fargate-pods")}
}

func (w *world) has(cluster, kind string, names ...string) {
	key := live.InCluster{Cluster: cluster, Name: kind}
	w.names[key] = append(w.names[key], names...)
}

// deploy gives each resource the physical id stack-LogicalId, unless it has a name.
func (w *world) deploy(t testing.TB, templates []assembly.Stack) {
	t.Helper()
	var stacks []*cfn.Stack
	for _, template := range templates {
		template.Account, template.Region = accountID, w.region
		stacks = append(stacks, &cfn.Stack{Stack: template, Key: template.Path})
	}
	require.NoError(t, cfn.NewApp(stacks, func(_ *cfn.Stack, lookup cfn.Lookup) cfn.Value {
		if lookup.Source == cfn.FromZones {
			return cfn.ListOf(cfn.TextOf(w.zones[0].Name), cfn.TextOf(w.zones[1].Name), cfn.TextOf(w.zones[2].Name))
		}
		return cfn.Value{}
	}).Evaluate())
	ids := map[string]string{}
	for _, s := range stacks {
		for _, r := range s.Resources {
			if r.Ref().Kind() == cfn.Unknown {
				ids[r.Ref().String()] = strings.ReplaceAll(s.Path, "/", "-") + "-" + r.ID
			}
		}
	}
	text := func(v cfn.Value) string { return cfn.Readable(cfn.Fill(v.String(), ids).String()) }
	for _, s := range stacks {
		w.addStack(t, s, text)
	}
	for _, s := range stacks {
		for key, declared := range assembly.Object(s.Template["Parameters"]) {
			name, _ := assembly.Object(declared)["Default"].(string)
			if w.stacks[s.Path].Parameters[key] = name; strings.Contains(assembly.Object(declared)["Type"].(string), "SSM") {
				w.parameters[name] = cmp.Or(w.parameters[name], new("from-elsewhere"))
				w.stacks[s.Path].Resolved[key] = *w.parameters[name]
			}
		}
	}
}

func (w *world) addStack(t testing.TB, s *cfn.Stack, text func(cfn.Value) string) {
	t.Helper()
	body, err := json.Marshal(s.Template)
	require.NoError(t, err)
	stack := &live.Stack{
		ID: s.Path, Name: cmp.Or(s.Name, s.Path), RootID: s.Parent, Status: "UPDATE_COMPLETE", Tags: s.Tags,
		Parameters: map[string]string{}, Resolved: map[string]string{}, Outputs: map[string]string{}, Exports: map[string]string{},
	}
	w.stacks[s.Path], w.templates[s.Path], w.resources[s.Path] = stack, string(body), map[string]string{}
	for _, output := range s.Outputs {
		if stack.Outputs[output.ID] = text(output.Value()); output.Export != "" {
			stack.Exports[output.Export] = text(output.Value())
		}
	}
	for _, read := range s.Reads {
		if read.Source == cfn.FromExport {
			w.importers[read.Name] = append(w.importers[read.Name], stack.Name)
		}
	}
	for _, r := range s.Resources {
		w.resources[s.Path][r.ID] = w.addResource(r, text)
	}
}

func (w *world) addResource(r *cfn.Resource, text func(cfn.Value) string) (id string) {
	get := func(path string) string { return text(r.Properties().Get(path)) }
	size := func(least, desired, most string) live.Size {
		number := func(text string) int { n, _ := strconv.Atoi(text); return n }
		return live.Size{Min: number(get(least)), Desired: number(cmp.Or(get(desired), get(least))), Max: number(get(most))}
	}
	id, cluster := text(r.Ref()), get("ClusterName")
	switch r.Type {
	case "AWS::CloudFormation::Stack":
		return r.Stack.Path + "/" + r.ID
	case "AWS::SSM::Parameter":
		w.parameters[id] = new(get("Value"))
	case "AWS::EC2::Subnet":
		w.addSubnet(id, get("VpcId"), max(slices.IndexFunc(w.zones, func(zone live.Zone) bool { return zone.Name == get("AvailabilityZone") }), 0))
	case "AWS::IAM::Role":
		w.addRole(text(r.Attribute("Arn")))
	case "AWS::EKS::Cluster":
		w.clusters[id] = &live.Cluster{Version: kube.ParseMinor(get("Version")), Status: "ACTIVE", Subnets: r.Properties().Get("ResourcesVpcConfig.SubnetIds").Strings()}
	case "AWS::EKS::Nodegroup":
		name := cmp.Or(get("NodegroupName"), id)
		w.groups[live.InCluster{Cluster: cluster, Name: name}] = &live.Nodegroup{
			Size: size("ScalingConfig.MinSize", "ScalingConfig.DesiredSize", "ScalingConfig.MaxSize"), Version: kube.ParseMinor(get("Version")), Release: get("ReleaseVersion"),
		}
		return cluster + "/" + name
	case "AWS::AutoScaling::AutoScalingGroup":
		w.sizes[id] = new(size("MinSize", "DesiredCapacity", "MaxSize"))
	case "AWS::EKS::Addon":
		w.addons[live.InCluster{Cluster: cluster, Name: get("AddonName")}] = cmp.Or(get("AddonVersion"), "v1.1.0-eksbuild.1")
	case "AWS::EKS::AccessEntry":
		w.has(cluster, "entries", get("PrincipalArn"))
	case "AWS::EKS::FargateProfile":
		w.has(cluster, "profiles", id)
		return cluster + "|" + id
	}
	return id
}

func query[K comparable, V any](w *world, name string, read func(K) V) live.Query[K, V] {
	return live.Remember(func(key K) (none V, _ error) {
		w.lock.Lock()
		defer w.lock.Unlock()
		if w.asked[name]++; w.denied == name {
			return none, &live.Failure{Action: "test:" + name, Reason: live.Denied, Detail: "no"}
		}
		return read(key), nil
	})
}

func lookup[K comparable, V any](w *world, name string, values map[K]V) live.Query[K, V] {
	return query(w, name, func(key K) V { return values[key] })
}

func always[K comparable, V any](w *world, name string, value V) live.Query[K, V] {
	return query(w, name, func(K) V { return value })
}

func namesIn[V any](w *world, name string, values map[live.InCluster]V) live.Query[string, []string] {
	return query(w, name, func(cluster string) (names []string) {
		for key := range values {
			if key.Cluster == cluster {
				names = append(names, key.Name)
			}
		}
		return slices.Sorted(slices.Values(names))
	})
}

func (w *world) account() *live.Account {
	list := func(kind string) live.Query[string, []string] {
		return query(w, kind, func(cluster string) []string { return w.names[live.InCluster{Cluster: cluster, Name: kind}] })
	}
	exists := func(kind string) live.Query[string, bool] {
		return query(w, kind, func(name string) bool { return slices.Contains(w.names[live.InCluster{Name: kind}], name) })
	}
	return &live.Account{
		ID: accountID, Region: w.region,
		Stacks: always[live.All](w, "Stacks", slices.Collect(maps.Values(w.stacks))), Stack: lookup(w, "Stack", w.stacks),
		Template: lookup(w, "Template", w.templates), ExpandedTemplate: lookup(w, "Template", w.templates), Resources: lookup(w, "Resources", w.resources),
		Importers: lookup(w, "Importers", w.importers), Parameter: lookup(w, "Parameter", w.parameters),

		Clusters: always[live.All](w, "Clusters", check.SortedKeys(w.clusters)), Cluster: lookup(w, "Cluster", w.clusters),
		Nodegroup: lookup(w, "Nodegroup", w.groups), Nodegroups: namesIn(w, "Nodegroups", w.groups),
		AddonVersion: lookup(w, "AddonVersion", w.addons), Addons: namesIn(w, "Addons", w.addons),
		FargateProfiles: list("profiles"), AccessEntries: list("entries"), Associations: list("associations"),
		Insights:           always[live.Upgrade](w, "Insights", w.insights),
		KubernetesVersions: always[live.All](w, "KubernetesVersions", []kube.Minor{32, 33, 34, 35, 36, 37}),
		AddonOffers: query(w, "AddonOffers", func(addon live.AddonFor) []live.AddonOffer {
			if offers, stated := w.offers[addon]; stated {
				return offers
			}
			return []live.AddonOffer{{Version: "v1.4.0-eksbuild.1"}, {Version: "v1.2.0-eksbuild.1", Default: true}, {Version: "v1.1.0-eksbuild.1"}}
		}),
		AddonSchema: always[live.AddonRelease](w, "AddonSchema", &w.schema),

		ScalingGroup: lookup(w, "ScalingGroup", w.sizes), Subnet: lookup(w, "Subnet", w.subnets), Image: lookup(w, "Image", w.images),
		Zones: always[live.All](w, "Zones", w.zones), DefaultZones: always[live.All](w, "DefaultZones", w.names[live.InCluster{Name: "default zones"}]),
		InstanceType: query(w, "InstanceType", func(name string) *live.InstanceType {
			return map[bool]*live.InstanceType{true: {Architectures: []string{map[bool]string{true: "arm64", false: "x86_64"}[strings.Contains(name, "g.")]}, VCPUs: 4}}[name != "m99.large"]
		}),
		OfferedIn: query(w, "OfferedIn", func(name string) []string {
			if name == "x2idn.large" {
				return []string{w.zones[0].Name}
			}
			return []string{w.zones[0].Name, w.zones[1].Name, w.zones[2].Name, w.zones[3].Name}
		}),
		RouteTables: always[string](w, "RouteTables", w.tables), Endpoints: always[string](w, "Endpoints", w.endpoints), Interfaces: always[string](w, "Interfaces", w.interfaces),
		VPCs: always[live.All](w, "VPCs", []string{"vpc-1"}), ElasticIPs: always[live.All](w, "ElasticIPs", []string{"192.0.2.1"}),

		Role: lookup(w, "Role", w.roles), RolePolicies: always[string](w, "RolePolicies", w.policies),
		SecurityGroups: always[string](w, "SecurityGroups", w.securityGroups), HasDNS: always[string](w, "HasDNS", !w.noDNS),
		HasKeyPair:         query(w, "HasKeyPair", func(name string) bool { return name != "gone" }),
		HasLaunchTemplate:  query(w, "HasLaunchTemplate", func(t live.TemplateVersion) bool { return t.Version == "1" }),
		InlinePolicy:       always[live.InlinePolicy](w, "InlinePolicy", "{ "+strings.Repeat("x", 4998)+"\n}"),
		HasInstanceProfile: exists("instance profiles"), HasManagedPolicy: exists("policies"), HasOIDCProvider: exists("providers"), HasLogGroup: exists("log groups"),
		Quota: query(w, "Quota", func(q live.Quota) int {
			if limit, stated := w.quotas[q.Code]; stated {
				return limit
			}
			return 10_000
		}),
		Tagged: always[live.Tag](w, "Tagged", w.tagged),
	}
}
