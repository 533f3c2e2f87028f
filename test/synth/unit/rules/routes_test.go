package rules_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/kube"
	"github.com/ekskit/ekskit/internal/machine"
	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/spec"
	"github.com/ekskit/ekskit/internal/values"
)

// said is what a user wants of a node, before it is written in any format.
type said struct {
	labels  map[string]string
	taints  []kube.Taint
	kubelet kube.Kubelet
}

func (s said) flags() (flags []string) {
	add := func(name string, items []string) {
		if len(items) > 0 {
			flags = append(flags, "--"+name+"="+strings.Join(items, ","))
		}
	}
	pairs := func(m map[string]string, operator string) (items []string) {
		for _, key := range check.SortedKeys(m) {
			items = append(items, key+operator+m[key])
		}
		return items
	}
	add("node-labels", pairs(s.labels, "="))
	add("kube-reserved", pairs(s.kubelet.KubeReserved, "="))
	add("system-reserved", pairs(s.kubelet.SystemReserved, "="))
	add("eviction-hard", pairs(s.kubelet.EvictionHard, "<"))
	add("cluster-dns", s.kubelet.ClusterDNS)
	if s.kubelet.MaxPods != 0 {
		add("max-pods", list(strconv.Itoa(s.kubelet.MaxPods)))
	}
	var taints []string
	for _, taint := range s.taints {
		taints = append(taints, taint.String())
	}
	add("register-with-taints", taints)
	return append(flags, s.kubelet.Flags...)
}

func (s said) config() string {
	k := s.kubelet
	config := values.Tree{"kubeReserved": k.KubeReserved, "systemReserved": k.SystemReserved, "evictionHard": k.EvictionHard, "clusterDNS": k.ClusterDNS, "maxPods": k.MaxPods}
	if len(s.taints) > 0 {
		config["registerWithTaints"] = s.taints
	}
	return asJSON(config)
}

const nodeConfigHeader = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"

func (s said) nodeConfigFlags() string {
	return nodeConfigHeader + "spec: {kubelet: {flags: " + asJSON(s.flags()) + "}}\n"
}

func (s said) toml() string {
	taints := map[string][]string{}
	for _, taint := range s.taints {
		taints[taint.Key] = append(taints[taint.Key], taint.Value+":"+taint.Effect)
	}
	k := s.kubelet
	text, _ := toml.Marshal(values.Tree{"settings": values.Tree{"kubernetes": values.Tree{
		"node-labels": s.labels, "node-taints": taints, "kube-reserved": k.KubeReserved, "system-reserved": k.SystemReserved, "eviction-hard": k.EvictionHard, "cluster-dns-ip": k.ClusterDNS, "max-pods": k.MaxPods,
	}}})
	return string(text)
}

func inMIME(contentType, body string) string {
	return "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"//\"\n\n--//\nContent-Type: " + contentType + "\n\n" + body + "\n--//--\n"
}

func withUserData(text string, more ...string) string {
	return `{` + strings.Join(append(more, `"userData": {"Fn::Base64": `+asJSON(text)+`}`), ", ") + `}`
}

const withImage = `"imageId": "` + anImage + `"`

// A route carries some parts of what is said: l for labels, t for taints, k for kubelet's settings and f for other flags.
type route struct {
	carries string
	typed   bool
	judge   func(said) []check.Finding
}

var routes = map[string]route{
	"typed props": {"ltk", true, func(s said) []check.Finding {
		return judgeMachine(spec.Machine{OS: "BOTTLEROCKET", Labels: s.labels, Taints: s.taints, Kubelet: s.kubelet})
	}},
	"typed props with an image": {"ltk", true, func(s said) []check.Finding {
		return judgeMachine(spec.Machine{OS: "AL2", ImageID: anImage, Labels: s.labels, Taints: s.taints, Kubelet: s.kubelet})
	}},
	"a self-managed group's props": {"ltk", true, func(s said) []check.Finding {
		return judgeSelfManaged(spec.Machine{OS: "BOTTLEROCKET", Labels: s.labels, Taints: s.taints, Kubelet: s.kubelet})
	}},
	"a self-managed group's flags": {"ltkf", false, func(s said) []check.Finding {
		return judgeSelfManaged(spec.Machine{OS: "WINDOWS_CORE_2022", Kubelet: kube.Kubelet{Flags: s.flags()}})
	}},
	"Kubelet.Flags": {"ltkf", false, func(s said) []check.Finding {
		return judgeMachine(spec.Machine{Kubelet: kube.Kubelet{Flags: s.flags()}})
	}},
	"a NodeConfig's flags": {"ltkf", false, func(s said) []check.Finding { return judgeMachine(spec.Machine{NodeConfig: s.nodeConfigFlags()}) }},
	"a NodeConfig's config": {"tk", false, func(s said) []check.Finding {
		return judgeMachine(spec.Machine{NodeConfig: nodeConfigHeader + "spec: {kubelet: {config: " + s.config() + "}}"})
	}},
	"BottlerocketSettings": {"ltk", false, func(s said) []check.Finding {
		return judgeMachine(spec.Machine{OS: "BOTTLEROCKET", BottlerocketSettings: s.toml()})
	}},
	"Scripts": {"ltkf", false, func(s said) []check.Finding {
		return judgeMachine(spec.Machine{Scripts: list(`export KUBELET_EXTRA_ARGS="` + strings.Join(s.flags(), " ") + `"`)})
	}},
	"a template's MIME": {"ltkf", false, func(s said) []check.Finding {
		return judgeTemplate("", withUserData(inMIME("application/node.eks.aws", s.nodeConfigFlags())))
	}},
	"a template's TOML": {"ltk", false, func(s said) []check.Finding { return judgeTemplate("BOTTLEROCKET", withUserData(s.toml())) }},
	"a template's bootstrap.sh": {"ltkf", false, func(s said) []check.Finding {
		return judgeTemplate("", withUserData("#!/bin/bash\n/etc/eks/bootstrap.sh prod \\\n  --kubelet-extra-args '"+strings.Join(s.flags(), " ")+"'\n", withImage))
	}},
	"a template's PowerShell": {"ltkf", false, func(s said) []check.Finding {
		return judgeTemplate("", withUserData("<powershell>\n& Start-EKSBootstrap.ps1 -KubeletExtraArgs \""+strings.Join(s.flags(), " ")+"\"\n</powershell>", withImage))
	}},
	"a class's NodeConfig": {"ltkf", false, func(s said) []check.Finding { return judgeClass(spec.NodeClass{UserData: s.nodeConfigFlags()}) }},
	"a class's MIME": {"ltkf", false, func(s said) []check.Finding {
		return judgeClass(spec.NodeClass{UserData: inMIME("application/node.eks.aws", s.nodeConfigFlags())})
	}},
	"a class's TOML": {"ltk", false, func(s said) []check.Finding {
		return judgeClass(spec.NodeClass{ImageAlias: "bottlerocket@latest", UserData: s.toml()})
	}},
	"userData in a class's Spec": {"ltkf", false, func(s said) []check.Finding {
		return judgeClass(spec.NodeClass{Overrides: values.Tree{"userData": s.nodeConfigFlags()}})
	}},
	"kubelet in a class's Spec": {"k", false, func(s said) []check.Finding {
		return judgeClass(spec.NodeClass{ImageAlias: "bottlerocket@latest", Overrides: tree("kubelet: " + said{kubelet: s.kubelet}.config())})
	}},
	"a pool's props": {"lt", true, func(s said) []check.Finding {
		return judgeKarpenter("1.6", spec.NodeClass{}, spec.NodePool{Labels: s.labels, Taints: s.taints})
	}},
	"a pool's Spec": {"lt", false, func(s said) []check.Finding {
		return judgeKarpenter("1.6", spec.NodeClass{}, spec.NodePool{Overrides: tree(`template: {metadata: {labels: ` + asJSON(s.labels) + `}, spec: {taints: ` + asJSON(s.taints) + `}}`)})
	}},
}

func TestOneMistakeIsCaughtOnEveryRoute(t *testing.T) {
	taint := func(key, value, effect string) kube.Taint { return kube.Taint{Key: key, Value: value, Effect: effect} }
	for _, mistake := range []struct {
		id, part string // a warning's id begins with '?', and part is a letter of route.carries
		said     said
		except   map[string]string // what other routes rightly give
	}{
		{id: "label-reserved", part: "l", said: said{labels: pair("node-role.kubernetes.io/worker", "true")}, except: map[string]string{"a pool's props": "?label-reserved"}},
		{id: "label-syntax", part: "l", said: said{labels: pair("team", "data/ml")}},
		{id: "label-syntax", part: "l", said: said{labels: pair("a/b/c", "x")}},
		{id: "taint-syntax", part: "t", said: said{taints: list(taint("gpu", "true", "NO_SCHEDULE"))}},
		{id: "taint-syntax", part: "t", said: said{taints: list(taint("-gpu", "true", "NoSchedule"))}},
		{id: "duplicate", part: "t", said: said{taints: list(taint("gpu", "a", "NoSchedule"), taint("gpu", "b", "NoSchedule"))}},
		{id: "kubelet-setting", part: "k", said: said{kubelet: kube.Kubelet{KubeReserved: pair("memory", "1GB")}}},
		{id: "kubelet-setting", part: "k", said: said{kubelet: kube.Kubelet{SystemReserved: pair("disk", "1Gi")}}},
		{id: "kubelet-setting", part: "k", said: said{kubelet: kube.Kubelet{ClusterDNS: list("kube-dns")}}},
		{id: "out-of-range", part: "k", said: said{kubelet: kube.Kubelet{MaxPods: -1}}},
		{id: "?eviction-partial", part: "k", said: said{kubelet: kube.Kubelet{EvictionHard: pair("memory.available", "5%")}}, except: map[string]string{"a NodeConfig's config": ""}},
	} {
		for name, route := range routes {
			if !strings.Contains(route.carries, mistake.part) {
				continue
			}
			t.Run(strings.TrimPrefix(mistake.id, "?")+" in "+name, func(t *testing.T) {
				want, excepted := mistake.except[name]
				if !excepted && !route.typed {
					want = "?" + strings.TrimPrefix(mistake.id, "?") // programs with such text have deployed
				} else if !excepted {
					want = mistake.id
				}
				raises(t, want, route.judge(mistake.said))
			})
		}
	}
}

func TestValidSettingsPassOnEveryRoute(t *testing.T) {
	valid := said{
		labels: map[string]string{"node.kubernetes.io/role": "worker", "example.com/team": "data"},
		taints: []kube.Taint{{Key: "node-role.kubernetes.io/gpu", Value: "true", Effect: "NoSchedule"}},
		kubelet: kube.Kubelet{
			KubeReserved: pair("cpu", "250m"), SystemReserved: pair("pid", "1000"), ClusterDNS: list("169.254.20.10"),
			EvictionHard: map[string]string{"memory.available": "5%", "nodefs.available": "10Gi"},
		},
	}
	later := said{labels: pair("team", aToken), kubelet: kube.Kubelet{KubeReserved: pair("memory", aToken), ClusterDNS: list(aToken)}}
	for name, route := range routes {
		assert.Empty(t, route.judge(valid), name)
		assert.Empty(t, route.judge(later), name)
	}
}

func TestLabelsFollowTheirReceiver(t *testing.T) {
	flag := func(labels string) []check.Finding {
		return judgeMachine(spec.Machine{Kubelet: kube.Kubelet{Flags: list("--node-labels=" + labels)}})
	}
	raises(t, "", flag("kubernetes.io/os=linux,eks.amazonaws.com/nodegroup=a,empty=,bare,zone=$ZONE,$KEY=a"))
	assert.Contains(t, raises(t, "?label-reserved", flag("a=b,k8s.io/role=x")), `Kubelet.Flags[0]["k8s.io/role"]: kubelet may not`)
	raises(t, "", judgePool(spec.NodePool{Labels: pair("node-role.kubernetes.io/worker", "")}))
}

func TestARemovedFlagOnEveryRoute(t *testing.T) {
	for name, route := range routes {
		if strings.Contains(route.carries, "f") {
			assert.Contains(t, raises(t, "?kubelet-flag-removed", route.judge(said{kubelet: kube.Kubelet{Flags: list("--container-runtime=remote")}})), "1.27", name)
			raises(t, "?kubelet-flag-of-bootstrap", route.judge(said{kubelet: kube.Kubelet{Flags: list("--use-max-pods=false")}}))
			raises(t, "", route.judge(said{kubelet: kube.Kubelet{Flags: list("--container-runtime-endpoint=unix:///run/a.sock")}}))
		}
	}
	pause := spec.Machine{Kubelet: kube.Kubelet{Flags: list("--pod-infra-container-image=pause")}}
	raises(t, "?kubelet-flag-removed", judgeNodegroup(spec.Nodegroup{Group: spec.Group{Machine: pause}}))
	raises(t, "?nodes-behind", judgeNodegroup(spec.Nodegroup{Group: spec.Group{Machine: pause, Version: "1.34"}}))
}

func TestScriptsAreJudgedOnEveryRoute(t *testing.T) {
	scriptRoutes := map[string]func(string) []check.Finding{
		"Scripts": func(s string) []check.Finding { return judgeMachine(spec.Machine{Scripts: list(s)}) },
		"a template's MIME": func(s string) []check.Finding {
			return judgeTemplate("", withUserData(inMIME("text/x-shellscript", s)))
		},
		"a class": func(s string) []check.Finding { return judgeClass(spec.NodeClass{UserData: s}) },
		"a class's MIME": func(s string) []check.Finding {
			return judgeClass(spec.NodeClass{UserData: inMIME("text/x-shellscript", s)})
		},
		"a class's Spec": func(s string) []check.Finding {
			return judgeClass(spec.NodeClass{Overrides: values.Tree{"userData": s}})
		},
	}
	for script, want := range map[string]string{
		"#!/bin/bash\nyum install -y jq\n":                       "",
		"#!/bin/bash\n/etc/eks/bootstrap.sh prod\n":              "?script-bootstraps",
		"#!/bin/bash\nsystemctl restart kubelet\n":               "?script-bootstraps",
		"[settings.kubernetes]\nmax-pods = 1\n":                  "?script-format",
		"Write-Host hello\n":                                     "?script-format",
		"#!/bin/bash\n# " + strings.Repeat("x", 13_000) + "\nid": "?user-data-size-likely",
	} {
		for name, judge := range scriptRoutes {
			t.Run(fmt.Sprintf("%s/%.30s", name, script), func(t *testing.T) { raises(t, want, judge(script)) })
		}
	}
}

func TestNodeConfigShapeOnEveryRoute(t *testing.T) {
	for body, says := range map[string]string{
		"spec: {kubelet: {flags: --v=2}}":                      "spec.kubelet.flags is text, and nodeadm needs a list",
		"spec: {kublet: {flags: [--v=2]}}":                     "Did you mean kubelet?",
		"spec: {kubelet: {config: {maxPod: 10}}}":              "Did you mean maxPods?",
		"spec: {kubelet: {config: {maxPods: '10'}}}":           "needs a number",
		"spec: {kubelet: {config: {shutdownGracePeriod: 30}}}": "needs text",
	} {
		config := nodeConfigHeader + body
		for _, findings := range [][]check.Finding{
			judgeMachine(spec.Machine{NodeConfig: config}), judgeClass(spec.NodeClass{UserData: config}),
			judgeTemplate("", withUserData(inMIME("application/node.eks.aws", config))),
		} {
			assert.Contains(t, raises(t, "?settings-doubtful", findings), says)
		}
		assert.Contains(t, raises(t, "?bootstrap-missing ?settings-doubtful", judgeTemplate("", withUserData(config, withImage))), says)
	}
}

func TestUserDataInTheWrongFormat(t *testing.T) {
	const script = "#!/bin/bash\nyum install -y jq\n"
	assert.Contains(t, raises(t, "?user-data-syntax", judgeTemplate("", withUserData(script))), "LaunchTemplate.UserData: is not a MIME")
	raises(t, "?user-data-syntax", judgeTemplate("", `{"userData": "`+base64.StdEncoding.EncodeToString([]byte(script))+`"}`))
	raises(t, "?user-data-syntax", judgeTemplate("", `{"userData": {"Fn::Base64": {"Fn::Join": ["", ["echo ", {"Ref": "A"}]]}}}`))
	raises(t, "", judgeTemplate("", `{"userData": {"Fn::Base64": {"Ref": "Whole"}}}`))
	raises(t, "", judgeTemplate("", withUserData(script, withImage)))
	raises(t, "?script-bootstraps", judgeTemplate("AL2023", withUserData("#!/bin/bash\n/etc/eks/bootstrap.sh prod", withImage)))
	raises(t, "?user-data-syntax", judgeTemplate("BOTTLEROCKET", withUserData(script)))
	raises(t, "?user-data-os", judgeTemplate("BOTTLEROCKET", withUserData(inMIME("text/x-shellscript", script))))
	raises(t, "?settings-doubtful", judgeTemplate("BOTTLEROCKET", withUserData("[settings.kubernetes]\nmax-pod = 1")))

	raises(t, "?user-data-syntax", judgeClass(spec.NodeClass{ImageAlias: "bottlerocket@latest", UserData: script}))
	raises(t, "?user-data-syntax", judgeClass(spec.NodeClass{UserData: "#cloud-config\npackages: [jq]"}))
	raises(t, "?user-data-syntax", judgeClass(spec.NodeClass{UserData: strings.TrimSuffix(inMIME("text/x-shellscript", script), "--//--\n")}))
	raises(t, "?user-data-syntax", judgeClass(spec.NodeClass{ImageAlias: "windows2022@latest", UserData: "<powershell>\nWrite-Host a\n</powershell>"}))
	raises(t, "?script-format", judgeClass(spec.NodeClass{ImageAlias: "windows2022@latest", UserData: script}))
	raises(t, "?user-data-os", judgeClass(spec.NodeClass{ImageAlias: "al2@latest", UserData: inMIME("application/node.eks.aws", nodeConfigHeader)}))
	raises(t, "", judgeClass(spec.NodeClass{UserData: "#!/bin/bash\n/etc/eks/bootstrap.sh prod", Overrides: tree("amiFamily: Custom")}))
}

func TestDisksAreJudgedOnEveryRoute(t *testing.T) {
	ebs := func(d spec.Disk, size string) string {
		return fmt.Sprintf(`blockDeviceMappings": [{"deviceName": "/dev/xvda", "ebs": {"volumeType": %q, "volumeSize": %s, "iops": %d, "throughput": %d, "kmsKeyID": %q}}]}`, d.Type, size, d.IOPS, d.ThroughputMiBps, d.Key.ARN)
	}
	const otherRegion = "arn:aws:kms:us-east-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab"
	for _, test := range []struct {
		disk                         spec.Disk
		main, extra, template, class string
	}{
		{spec.Disk{Type: "gp3", GiB: 100, IOPS: 4000}, "", "", "", ""},
		{spec.Disk{Type: "gp3", GiB: 10}, "?disk-small", "", "?disk-small", "?disk-small"},
		{spec.Disk{Type: "gp3", GiB: 100, IOPS: 100}, "out-of-range", "out-of-range", "?out-of-range", "?out-of-range"},
		{spec.Disk{Type: "gp2", GiB: 100, ThroughputMiBps: 200}, "disk-setting", "disk-setting", "?disk-setting", "?disk-setting"},
		{spec.Disk{Type: "io2", GiB: 100}, "required", "required", "?required", "?required"},
		{spec.Disk{Type: "st1", GiB: 500}, "unknown-value", "unknown-value", "", ""},
		{spec.Disk{Type: "gp3", GiB: 100, Key: spec.Ref{ARN: "alias/aws/ebs"}}, "", "", "", ""},
		{spec.Disk{Type: "gp3", GiB: 100, Key: spec.Ref{ARN: otherRegion}}, "?disk-key-policy key-unfit", "?disk-key-policy ?key-unfit", "?disk-key-policy ?key-unfit", "?key-unfit"},
	} {
		extra := test.disk
		extra.Device = "/dev/xvdf"
		raises(t, test.main, judgeMachine(spec.Machine{Disk: test.disk}))
		raises(t, test.extra, judgeMachine(spec.Machine{ExtraDisks: list(extra)}))
		raises(t, test.template, judgeTemplate("", `{"`+ebs(test.disk, strconv.Itoa(test.disk.GiB))))
		raises(t, test.class, judgeClass(spec.NodeClass{Overrides: tree(`{"` + ebs(test.disk, fmt.Sprintf(`"%dGi"`, test.disk.GiB)))}))
	}
}

func TestTagsAreJudgedOnEveryRoute(t *testing.T) {
	raises(t, "tags", judgeMachine(spec.Machine{InstanceTags: pair("aws:team", "a")}))
	raises(t, "?tags", judgeTemplate("", `{"tagSpecifications": [{"resourceType": "instance", "tags": [{"key": "aws:team", "value": "a"}]}]}`))
	for _, key := range list("aws:team", "karpenter.sh/nodepool") {
		raises(t, "tags", judgeClass(spec.NodeClass{Machine: spec.Machine{InstanceTags: pair(key, "a")}}))
		raises(t, "?tags", judgeClass(spec.NodeClass{Overrides: tree("tags: " + asJSON(pair(key, "a")))}))
	}
}

func TestInstanceTypesAreJudgedOnEveryRoute(t *testing.T) {
	for name, want := range map[string]string{"m7i.large": "", "m7i-large": "instance-type-syntax", "q9z.large": "?instance-type-unknown"} {
		lenient := map[bool]string{true: "?"}[want != ""] + strings.TrimPrefix(want, "?")
		raises(t, want, judgeMachine(spec.Machine{InstanceTypes: list(name)}))
		raises(t, lenient, judgeTemplate("", `{"instanceType": "`+name+`"}`))
		raises(t, lenient, judgePool(spec.NodePool{Requirements: []spec.Requirement{{Key: "node.kubernetes.io/instance-type", Operator: "In", Values: list(name)}}}))
	}
}

func TestImagesAreJudgedOnEveryRoute(t *testing.T) {
	class := func(c spec.NodeClass) []check.Finding {
		return found(func(l *check.List) { rules.Machine(l, machine.ForNodeClass(l, &c, inCluster)) })
	}
	raises(t, "image-version", judgeMachine(spec.Machine{OS: "AL2"}))
	raises(t, "image-version", judgeMachine(spec.Machine{AMIType: "AL2_x86_64"}))
	raises(t, "image-version", class(spec.NodeClass{ImageAlias: "al2@latest"}))
	raises(t, "?image-version", class(spec.NodeClass{ImageAlias: "al2023@latest", Overrides: tree("amiSelectorTerms: [{alias: al2@latest}]")}))

	for version, want := range map[kube.Minor]string{32: "?image-os-unstated", 33: ""} {
		cluster := machine.Cluster{Version: version}
		raises(t, want, found(func(l *check.List) {
			rules.Nodegroup(l, &spec.Nodegroup{Group: spec.Group{Machine: spec.Machine{ImageID: anImage}}}, cluster)
		}))
		raises(t, "", found(func(l *check.List) {
			rules.Nodegroup(l, &spec.Nodegroup{Group: spec.Group{Machine: spec.Machine{ImageID: anImage, OS: "AL2023"}}}, cluster)
		}))
	}
}

func TestTemplateKeepsTheClusterGroup(t *testing.T) {
	const own = `{"Fn::GetAtt": ["OwnGroup", "GroupId"]}`
	for groups, want := range map[string]string{
		own: "?cluster-group-missing", `{"Fn::ImportValue": "net:ExportsOutputFnGetAttGroup0A1B2C3DGroupId12345678"}`: "?cluster-group-missing",
		own + `, {"Fn::ImportValue": "ekskit:prod:security-group-id"}`: "", own + `, {"Fn::GetAtt": ["Cluster", "ClusterSecurityGroupId"]}`: "",
		own + `, "sg-0123"`: "", ``: "",
	} {
		raises(t, want, judgeTemplate("", `{"securityGroupIds": [`+groups+`]}`))
		raises(t, want, judgeTemplate("", `{"networkInterfaces": [{"groups": [`+groups+`]}]}`))
	}
}

func FuzzUserDataOnAnyRoute(f *testing.F) {
	f.Add(inMIME("application/node.eks.aws", nodeConfigHeader+"spec: {kubelet: {flags: [--node-labels=a=b]}}"))
	f.Add("[settings.kubernetes]\nnode-taints = {a = [':NoSchedule']}")
	f.Add("kubelet: {maxPods: 1}\nblockDeviceMappings: [{ebs: {volumeSize: 1}}]\ntemplate: {spec: {requirements: [{key: a}]}}")
	f.Fuzz(func(t *testing.T, text string) {
		var all []check.Finding
		for _, alias := range list("al2023", "al2", "bottlerocket", "windows2022") {
			all = append(all, judgeClass(spec.NodeClass{ImageAlias: alias + "@latest", UserData: text})...)
		}
		all = slices.Concat(all, judgeTemplate("", withUserData(text)), judgeTemplate("", withUserData(text, withImage)),
			judgeClass(spec.NodeClass{Overrides: tree(text)}), judgePool(spec.NodePool{Overrides: tree(text)}))
		for _, finding := range all {
			assert.True(t, finding.Warning, "raw text may only warn: %v", finding)
		}
	})
}
