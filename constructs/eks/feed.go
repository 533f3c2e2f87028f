package eks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsssm"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"github.com/ekskit/ekskit/internal/cdkapp"
	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/contract"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/token"
)

// feed carries the values of a cluster or a node role to the stacks that read them. It is one of:
//   - published: its stack has the values and publishes them;
//   - imported: it has only the names, and its source may be a published feed of this app;
//   - held: it has the values and hands them out as they are.
type feed struct {
	site    cdkapp.Site
	cluster string
	subject string // for messages, and the key under which a published feed is found

	values    entries // nil when imported
	published bool
	broken    bool                     // its props were refused, so what it lacks is no news
	ready     []constructs.IDependable // what nodes in the same deployment wait for
	lacking   map[string][]string      // the readers of each missing prop

	vpc            func() awsec2.IVpc // the whole VPC, where there is an object for it
	privateSubnets []Subnet

	// Whose values these are.
	clusterView *clusterView
	madeCluster *Cluster
	madeRole    *NodeRole
}

type entries map[contract.Entry]string

// These stand in for a value whose absence has been reported, or that awaits a lookup. CDK's validator knows the form
// of a subnet's id.
const (
	placeholder       = "missing"
	placeholderSubnet = "subnet-00000000"
)

func (f *feed) hold(v entries, valid bool) {
	f.values, f.broken = entries{}, !valid
	for entry, value := range v {
		if value != "" {
			f.values[entry] = value
		}
	}
}

// publish writes out the values. aliases names, for entries whose key is unfit for it, a lasting construct id.
func (f *feed) publish(v entries, valid bool, aliases map[contract.Entry]string) {
	f.hold(v, valid)
	f.published = true
	id := func(entry contract.Entry) string {
		if alias, ok := aliases[entry]; ok {
			return alias
		}
		return entry.Key
	}
	scope := constructs.NewConstruct(f.site.Construct, jsii.String("Contract"))
	for _, entry := range slices.SortedFunc(maps.Keys(f.values), func(a, b contract.Entry) int { return strings.Compare(id(a), id(b)) }) {
		name, value := entry.Name(f.cluster), f.values[entry]
		if entry.Export {
			awscdk.NewCfnOutput(scope, jsii.String(id(entry)), &awscdk.CfnOutputProps{ExportName: &name, Value: &value})
		} else {
			awsssm.NewCfnParameter(scope, jsii.String(id(entry)), &awsssm.CfnParameterProps{Name: &name, Type: jsii.String("String"), Value: &value})
		}
	}
	cdkapp.Claim(f.site, f.subject, "Names are unique in an account and region: choose another.")
	cdkapp.Declare(f.site, f.subject, f)
}

// source returns the feed that has the values, or nil when they are in another app.
func (f *feed) source() *feed {
	if f.values != nil {
		return f
	}
	found, _ := cdkapp.First[*feed](f.site, f.subject)
	return found.Value
}

// inSightOf reports whether a reader gets this source's values as they are, and not through exports and parameters.
func (f *feed) inSightOf(reader cdkapp.Site) bool { return !f.published || f.site.DeploysWith(reader) }

// variant tells apart the feeds that have one name and different values, as far as the reader can see those.
func (f *feed) variant(reader cdkapp.Site, of ...contract.Entry) cdkapp.Variant {
	variant := make(cdkapp.Variant, len(of))
	if source := f.source(); source != nil && source.inSightOf(reader) {
		for i, entry := range of {
			variant[i] = reader.Stable(source.values[entry])
		}
	}
	return variant
}

// readerAt locates the scope that a method of ICluster or INodeRole was given.
func readerAt(scope constructs.Construct) cdkapp.Site {
	return cdkapp.InStack(scope, "(a value read from a cluster or role)")
}

// read returns a value for use in the reader's stack.
func (f *feed) read(reader cdkapp.Site, entry contract.Entry) string {
	if !f.reaches(reader) {
		return placeholder
	}
	switch source := f.source(); {
	case source == nil:
		cdkapp.Watch(f.site, f.subject, func(late cdkapp.Declared[*feed]) { late.Value.serveLate(reader, entry) })
	case source.inSightOf(reader):
		return source.direct(reader, entry)
	default:
		source.serve(reader, entry)
	}
	return importValue(reader, entry, f.cluster)
}

// readIfHeld is read for a value that can be done without. What an import lacks cannot be known, so there it is needed.
func (f *feed) readIfHeld(reader cdkapp.Site, entry contract.Entry) string {
	if f.values != nil && !f.published && f.values[entry] == "" {
		return ""
	}
	return f.read(reader, entry)
}

func (f *feed) reaches(reader cdkapp.Site) bool {
	if reader.Stack.MayShareEnvironment(f.site.Stack) {
		return true
	}
	return cdkapp.Once(reader, cdkapp.Key("unreachable", f.cluster, reader.Stack.Path), func() bool {
		return reader.Check(func(l *check.List) {
			l.Report(check.OtherEnvironment, "", "this stack deploys to %s, but %s is in %s (%s). Exports and EKS resources reach no other account or region: give both stacks the same Env.",
				reader.Stack.Environment(), f.subject, f.site.Stack.Environment(), f.site.Path)
		})
	})
}

func (f *feed) direct(reader cdkapp.Site, entry contract.Entry) string {
	value, ok := f.values[entry]
	switch {
	case !ok:
		f.lack(reader, entry)
		if entry.IsSubnets() {
			return placeholderSubnet
		}
		return placeholder
	case entry == contract.CertificateAuthority && !f.published:
		warnOfCertificateExport(reader, value)
	}
	return value
}

func (f *feed) serve(reader cdkapp.Site, entry contract.Entry) {
	reader.DeployAfter(f.site)
	if _, ok := f.values[entry]; !ok && !f.mayPublishAtDeploy(entry) {
		f.lack(reader, entry)
	}
}

func (f *feed) serveLate(reader cdkapp.Site, entry contract.Entry) {
	if !f.site.DeploysWith(reader) {
		f.serve(reader, entry)
		return
	}
	reader.Check(func(l *check.List) {
		l.Report(check.ImportInOwnStack, "", "it imports %s, which the same stack makes later, at %s. A stack cannot import from itself: make that first.", f.subject, f.site.Path)
	})
}

// mayPublishAtDeploy reports whether entry is for a zone that may turn out to be one of the feed's.
func (f *feed) mayPublishAtDeploy(entry contract.Entry) bool {
	group, _, zonal := entry.Zone()
	for known := range f.values {
		if knownGroup, zone, _ := known.Zone(); zonal && knownGroup == group && token.In(zone) {
			return true
		}
	}
	return false
}

// awaitsLookup reports whether a lookup may have yet to tell which subnets and zones there are.
func (f *feed) awaitsLookup() bool {
	for entry, value := range f.values {
		if _, zone, _ := entry.Zone(); token.IsPlaceholder(zone) || token.IsPlaceholder(value) && (entry == contract.VPC || token.In(value)) {
			return true
		}
	}
	return false
}

// await makes a resource wait for what nodes need, where the order of stacks does not already see to it.
func (f *feed) await(reader cdkapp.Site, resource constructs.IConstruct) {
	if source := f.source(); source != nil && len(source.ready) > 0 && source.site.DeploysWith(reader) {
		resource.Node().AddDependency(source.ready...)
	}
}

// lack notes a missing value, for one error that names them all.
func (f *feed) lack(reader cdkapp.Site, entry contract.Entry) {
	if f.broken || entry.IsSubnets() && f.awaitsLookup() {
		return
	}
	if f.mayPublishAtDeploy(entry) {
		reader.Check(func(l *check.List) {
			l.Report(check.ZoneUnknown, "Subnets.Zones", "the zones of %s are only known at deploy time, and its own stack cannot look one up by name. Name them in NewVpc.Zones, or move this to another stack.", f.subject)
		})
		return
	}
	if f.lacking == nil {
		f.lacking = map[string][]string{}
		f.site.Later(f.reportLacking)
	}
	prop := propFor(entry)
	if entry == contract.RoleName("") && f.values[contract.RoleARN("")] != "" {
		prop = "the role's name, which is hidden by the token in NodeRoleArn"
	}
	if !slices.Contains(f.lacking[prop], reader.Path) {
		f.lacking[prop] = append(f.lacking[prop], reader.Path)
	}
}

func (f *feed) reportLacking(l *check.List) {
	var needs []string
	for _, prop := range check.SortedKeys(f.lacking) {
		readers := f.lacking[prop][0]
		if more := len(f.lacking[prop]) - 1; more > 0 {
			readers += fmt.Sprintf(" and %d more", more)
		}
		needs = append(needs, prop+" (for "+readers+")")
	}
	l.Report(check.AttributeMissing, "", "%s lacks %s. Give that here, or change what asks for it.", f.subject, strings.Join(needs, ", "))
}

// propFor names the prop from which an entry comes.
func propFor(entry contract.Entry) string {
	if group, zone, zonal := entry.Zone(); zonal {
		return propFor(group) + " in the zone " + zone
	}
	if prop, ok := map[contract.Entry]string{
		contract.SecurityGroup: "SecurityGroupID", contract.VPC: "VpcID", contract.Endpoint: "Endpoint",
		contract.CertificateAuthority: "CertificateAuthority", contract.OIDCIssuer: "OIDCIssuer",
		contract.ServiceCIDR: "ServiceCIDR", contract.DNSAddress: "ServiceCIDR",
		contract.Subnets(false, ""): "PrivateSubnets", contract.Subnets(true, ""): "PublicSubnets",
		contract.RoleARN(""): "NodeRoleArn", contract.RoleName(""): "NodeRoleArn",
	}[entry]; ok {
		return prop
	}
	return "InstanceProfile"
}

func importValue(reader cdkapp.Site, entry contract.Entry, cluster string) string {
	name := entry.Name(cluster)
	if entry.Export {
		return cdkapp.Once(reader, cdkapp.Key("import", name), func() string { return *awscdk.Fn_ImportValue(&name) })
	}
	// The parameter goes in the deployed stack, where the CDK CLI sees it and so never skips a deploy as unchanged.
	stack := reader.Stack.Top
	return cdkapp.Once(reader, cdkapp.Key("parameter", stack.Path, name), func() string {
		// The CLI keeps a parameter's previous value, so another SSM name needs another logical id.
		id := "Ssm" + text.Alphanumeric(cluster+entry.Key, 120) + text.Hash(name)
		return *awscdk.NewCfnParameter(stack.CDK, &id, &awscdk.CfnParameterProps{
			Type: jsii.String("AWS::SSM::Parameter::Value<String>"), Default: &name,
		}).ValueAsString()
	})
}
