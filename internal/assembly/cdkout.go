package assembly

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/values"
)

// Manifest is the file that marks a cdk.out folder.
const Manifest = "manifest.json"

type manifest struct {
	Artifacts map[string]artifact
	Missing   []struct{ Key string }
}

type artifact struct {
	Type, Environment, DisplayName string
	Dependencies                   []string
	Properties                     struct {
		TemplateFile, StackName, DirectoryName, File string
		Tags                                         map[string]string
		TerminationProtection                        bool
	}
}

// path drops the stack name that CDK appends in brackets.
func (a artifact) path(id string) string {
	path, _, _ := strings.Cut(cmp.Or(a.DisplayName, id), " (")
	return path
}

const (
	stackArtifact   = "aws:cloudformation:stack"
	nestedStackType = "AWS::CloudFormation::Stack"
)

// ReadCloudAssembly returns the stacks of a cdk.out folder, with those of its stages and the nested ones.
// It follows the manifest, because the folder keeps the templates of stacks that the app no longer has.
func ReadCloudAssembly(dir string) ([]Stack, error) { return new(Reader).CloudAssembly(dir) }

// CloudAssembly is ReadCloudAssembly within the reader's limit.
func (r *Reader) CloudAssembly(dir string) ([]Stack, error) {
	var m manifest
	if err := readJSON(r, filepath.Join(dir, Manifest), &m); err != nil {
		return nil, err
	}
	if m.Artifacts == nil {
		return nil, fmt.Errorf("%s lists no artifacts, so CDK did not write it for any stack; move it away", filepath.Join(dir, Manifest))
	}
	if len(m.Missing) > 0 {
		return nil, fmt.Errorf("%s: the templates hold made-up values, because the lookup %s has not run; run `cdk synth` with credentials and commit cdk.context.json", dir, m.Missing[0].Key)
	}
	assets, err := m.readAssets(r, dir)
	if err != nil {
		return nil, err
	}
	var stacks []Stack
	for _, id := range check.SortedKeys(m.Artifacts) {
		var more []Stack
		switch a := m.Artifacts[id]; a.Type {
		case "cdk:cloud-assembly":
			if !filepath.IsLocal(a.Properties.DirectoryName) || filepath.Clean(a.Properties.DirectoryName) == "." {
				return nil, fmt.Errorf("%s: the stage %s is not in a folder below it; synthesize again", filepath.Join(dir, Manifest), id)
			}
			more, err = r.CloudAssembly(filepath.Join(dir, a.Properties.DirectoryName))
		case stackArtifact:
			more, err = assets.readStack(r, dir, a.Properties.TemplateFile, m.info(id), nil)
		}
		if err != nil {
			return nil, err
		}
		stacks = append(stacks, more...)
	}
	return stacks, nil
}

func (m manifest) info(id string) Info {
	a := m.Artifacts[id]
	info := Info{
		Format: Format, Path: a.path(id), Name: cmp.Or(a.Properties.StackName, id),
		Tags: a.Properties.Tags, TerminationProtection: a.Properties.TerminationProtection,
	}
	known := strings.NewReplacer("aws://", "", "unknown-account", "", "unknown-region", "").Replace(a.Environment)
	info.Account, info.Region, _ = strings.Cut(known, "/")
	for _, dependency := range a.Dependencies {
		if other := m.Artifacts[dependency]; other.Type == stackArtifact {
			info.DependsOn = append(info.DependsOn, other.path(dependency))
		}
	}
	slices.Sort(info.DependsOn)
	return info
}

// assets maps the hash of each asset to its source file.
type assets map[string]string

func (m manifest) readAssets(r *Reader, dir string) (assets, error) {
	all := assets{}
	for _, a := range m.Artifacts {
		if a.Type != "cdk:asset-manifest" {
			continue
		}
		var listed struct {
			Files, DockerImages map[string]struct{ Source struct{ Path string } }
		}
		if err := readJSON(r, filepath.Join(dir, a.Properties.File), &listed); err != nil {
			return nil, err
		}
		for id, file := range listed.Files {
			all[assetHash.FindString(id)] = file.Source.Path
		}
		for id := range listed.DockerImages {
			all[assetHash.FindString(id)] = ""
		}
	}
	return all, nil
}

const (
	maskedHash  = "<asset hash>"
	neverMasked = "LaunchTemplateData" // where a new asset rolls the nodes
)

var (
	assetHash = regexp.MustCompile(`[0-9a-f]{64}`)
	// The logical id of a Lambda version ends in a hash of the function's code.
	versionHash = regexp.MustCompile(`(CurrentVersion[0-9A-F]{8})[0-9a-f]{32}`)
)

func (a assets) readStack(r *Reader, dir, file string, info Info, parents []string) ([]Stack, error) {
	if slices.Contains(parents, file) {
		return nil, fmt.Errorf("%s: the template is nested in itself", filepath.Join(dir, file))
	}
	stack, err := r.template(filepath.Join(dir, file))
	if err != nil {
		return nil, err
	}
	stacks := []Stack{{Info: info}}
	resources := Object(stack.Template["Resources"])
	for _, id := range check.SortedKeys(resources) {
		resource := Object(resources[id])
		if resource["Type"] != nestedStackType {
			continue
		}
		url, _ := json.Marshal(Object(resource["Properties"])["TemplateURL"]) // it came from JSON
		if source := a[assetHash.FindString(string(url))]; source != "" {
			child := Info{Format: Format, Path: info.Path + "/" + id, Parent: info.Path, Account: info.Account, Region: info.Region}
			nested, err := a.readStack(r, dir, source, child, append(parents, file))
			if err != nil {
				return nil, err
			}
			stacks = append(stacks, nested...)
		}
	}
	stacks[0].Template = Object(a.masked(withoutBookkeeping(stack.Template)))
	return stacks, nil
}

// withoutBookkeeping removes what CDK writes about itself, which differs between its releases and its CLI.
func withoutBookkeeping(template values.Tree) values.Tree {
	for id, entry := range Object(template["Resources"]) {
		resource := Object(entry)
		if resource["Type"] == "AWS::CDK::Metadata" {
			delete(Object(template["Resources"]), id)
		}
		for key := range Object(resource["Metadata"]) {
			if strings.HasPrefix(key, "aws:cdk:") || strings.HasPrefix(key, "aws:asset:") {
				delete(Object(resource["Metadata"]), key)
			}
		}
		dropIfEmpty(resource, "Metadata")
	}
	for section, key := range map[string]string{"Conditions": "CDKMetadataAvailable", "Parameters": "BootstrapVersion", "Rules": "CheckBootstrapVersion", "Resources": ""} {
		delete(Object(template[section]), key)
		dropIfEmpty(template, section)
	}
	return template
}

// masked hides the hashes of assets and no others: an image digest or a checksum in a script stays.
func (a assets) masked(node any) any {
	switch value := node.(type) {
	case string:
		return a.maskedText(value)
	case []any:
		for i := range value {
			value[i] = a.masked(value[i])
		}
	case values.Tree:
		renamed := make(values.Tree, len(value))
		for key, element := range value {
			if key != neverMasked {
				element = a.masked(element)
			}
			renamed[a.maskedText(key)] = element
		}
		return renamed
	}
	return node
}

func (a assets) maskedText(s string) string {
	if len(s) < 54 {
		return s
	}
	return assetHash.ReplaceAllStringFunc(versionHash.ReplaceAllString(s, "$1"), func(hash string) string {
		if _, isAsset := a[hash]; isAsset {
			return maskedHash
		}
		return hash
	})
}
