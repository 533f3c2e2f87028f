package eksctl

import (
	"errors"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/rules"
	"github.com/ekskit/ekskit/internal/text"
	"github.com/ekskit/ekskit/internal/yamlfile"
	"github.com/ekskit/ekskit/stacks"
)

type (
	field  = yamlfile.Field
	object = *yamlfile.Object
)

// reader turns one file into props. Each section asks for all its fields, so that any other is reported.
type reader struct {
	file      *yamlfile.File
	root      object
	existing  bool // only the nodegroups are deployed
	platform  stacks.PlatformProps
	subnetIDs map[subnetKey]string
	// publicIDs and zones index the subnets, which each group is compared with.
	publicIDs map[string]bool
	zones     map[subnetKey]bool
	hasNodes  bool // a Linux group starts with one
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(io.LimitReader(file, yamlfile.MaxBytes+1))
	return content, errors.Join(err, file.Close())
}

func newReader(content []byte, existing bool) *reader {
	r := &reader{
		file: yamlfile.Load(content), existing: existing,
		subnetIDs: map[subnetKey]string{}, publicIDs: map[string]bool{}, zones: map[subnetKey]bool{},
	}
	if r.root = r.file.Root.Object(); !r.root.IsMap() || !r.readHeader() {
		return r
	}
	r.readMetadata()
	r.readNetwork()
	r.readControlPlane()
	r.readAccess()
	r.readNodegroups()
	r.readAddons()
	r.readKarpenter()
	if existing {
		r.checkExisting()
	} else {
		r.report(r.root.Field, r.platform.Cluster.Validate(), clusterOrigins)
	}
	r.file.ReportUnread(unsupported)
	r.file.ReportEmpty(whenEmpty)
	return r
}

// readHeader reports whether the rest is worth reading.
func (r *reader) readHeader() bool {
	const apiVersion, kind = "eksctl.io/v1alpha5", "ClusterConfig"
	if f := r.root.Get("apiVersion"); f.Text() != apiVersion {
		f.Refuse("is %.80q. Write %s.", f.Text(), apiVersion)
	}
	f := r.root.Get("kind")
	if f.Text() != kind {
		f.Refuse("is %.80q. Write %s.", f.Text(), kind)
	}
	return f.Text() == kind || f.Text() == ""
}

func (r *reader) finish(filename string) (warnings []Problem, err error) {
	var failures Problems
	seen := map[yamlfile.Problem]bool{}
	for _, p := range r.file.Problems() {
		problem := Problem{filename, p.Line, p.Path, p.ID, p.Text}
		switch {
		case seen[p]:
		case r.existing && p.ID != "file-syntax" && p.ID != "eksctl-not-applied" && isNotApplied(p.Path): // its section has a warning
		case p.Warning:
			warnings = append(warnings, problem)
		default:
			failures = append(failures, problem)
		}
		seen[p] = true
	}
	if len(failures) > 0 {
		return nil, failures
	}
	return warnings, nil
}

// differs warns of a result that is not eksctl's, unless the section is not deployed.
func (r *reader) differs(f field, format string, args ...any) {
	if !r.existing || strings.HasPrefix(f.Path, "managedNodeGroups") {
		f.Report(rules.EksctlDiffers, format, args...)
	}
}

var unfitForStacks = regexp.MustCompile(`[^A-Za-z0-9-]`)

// stackNamePart keeps a name that CloudFormation takes. Any other gets a hash, which keeps a_b apart from a-b.
func stackNamePart(name string) string {
	if fit := text.Cut(unfitForStacks.ReplaceAllString(name, "-"), 40); fit != name {
		return fit + "-" + text.Hash(name)
	}
	return name
}

func (r *reader) stackPrefix() string {
	prefix := stackNamePart(r.platform.Cluster.Name)
	if prefix[0] <= '9' { // a stack's name begins with a letter
		return "eks-" + prefix
	}
	return prefix
}
