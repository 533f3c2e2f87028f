package assembly

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

// HasTemplateName reports whether a file's name ends as a template's does.
func HasTemplateName(path string) bool {
	return slices.Contains([]string{".json", ".yaml", ".yml", ".template"}, strings.ToLower(filepath.Ext(path)))
}

// Loose reads a file that no manifest lists: a snapshot, a template in JSON or YAML, or what `aws cloudformation
// get-template` prints. All but a snapshot are named after the file. Call Align before comparing them.
func (r *Reader) Loose(path string) (Stack, error) {
	d, downloaded, err := r.unwrapped(path)
	if err != nil {
		return Stack{}, err
	}
	stack, err := d.stack()
	if err != nil || stack.Format != 0 {
		return stack, err
	}
	if stack.Template["Resources"] == nil {
		return Stack{}, d.errorf(0, "not a CloudFormation template: it has no Resources; move it away")
	}
	stack.Name = filepath.Base(path)
	if HasTemplateName(path) {
		stack.Name = strings.TrimSuffix(strings.TrimSuffix(stack.Name, filepath.Ext(path)), ".template")
	}
	stack.Path, stack.downloaded = stack.Name, downloaded
	if stack.byCDK = hasBookkeeping(stack.Template); stack.byCDK {
		withoutBookkeeping(stack.Template)
	}
	return stack, nil
}

// Downloaded reads the template that CloudFormation holds for a stack. Call Align before comparing it.
func Downloaded(info Info, body string) (Stack, error) {
	d, err := new(Reader).parse(origin{path: "the deployed template of " + info.Path}, body)
	if err == nil {
		err = d.checkShape()
	}
	if err != nil {
		return Stack{}, err
	}
	info.Format = 0
	stack := Stack{Info: info, Template: Object(d.root), downloaded: true}
	if stack.byCDK = hasBookkeeping(stack.Template); stack.byCDK {
		withoutBookkeeping(stack.Template)
	}
	return stack, nil
}

func hasBookkeeping(template values.Tree) bool {
	for _, entry := range Object(template["Resources"]) {
		metadata := Object(Object(entry)["Metadata"])
		if Object(entry)["Type"] == "AWS::CDK::Metadata" || metadata["aws:cdk:path"] != nil || metadata["aws:asset:path"] != nil {
			return true
		}
	}
	return Object(template["Rules"])["CheckBootstrapVersion"] != nil
}

var (
	// With --output text, these rows follow a YAML template.
	stageRows = regexp.MustCompile(`^(\nSTAGESAVAILABLE\t\w+)+\s*$`)
	// A JSON template becomes such rows, without most of its keys.
	templateRow = regexp.MustCompile(`(?m)^[A-Z][A-Z\d]*\t(.*\t)?\w+::\w|^TEMPLATEBODY\t`)
)

// unwrapped returns the template in a file, and whether the AWS CLI's wrapping was around it.
func (r *Reader) unwrapped(path string) (d document, wrapped bool, err error) {
	source, err := r.read(path)
	if err != nil {
		return document{}, false, err
	}
	if i := strings.Index(source, "\nSTAGESAVAILABLE\t"); i >= 0 && stageRows.MatchString(source[i:]) {
		source, wrapped = source[:i], true
	}
	d, err = r.parse(origin{path: path}, source)
	if Object(d.root) == nil && templateRow.MatchString(source) {
		return d, false, origin{path: path}.errorf(0, "--output text has turned this JSON template into rows without keys; run get-template again with --output json")
	} else if err != nil {
		return d, false, err
	}
	if body, found := Object(d.root)["TemplateBody"]; found && Object(d.root)["Resources"] == nil {
		lineOf := d.lineOf
		d.root, wrapped = body, true
		d.lineOf = func(path ...string) int { return lineOf(append([]string{"TemplateBody"}, path...)...) }
	}
	if body, isText := d.root.(string); isText {
		d, err = r.parse(origin{path: path, quoted: true}, body)
		wrapped = true
	}
	return d, wrapped, err
}

// parse goes by the content, since a download is saved under one name whichever language the stack's template is in.
func (r *Reader) parse(from origin, source string) (document, error) {
	start := strings.TrimSpace(source)
	looksLikeJSON := strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")
	if looksLikeJSON && filepath.Ext(from.path) == ".json" && !from.quoted || json.Valid([]byte(source)) {
		return parseJSON(from, source)
	}
	documents, problem := yamldoc.Read(source, yamldoc.CloudFormation)
	switch {
	case problem != nil:
		return document{}, from.errorf(problem.Line, "%s", problem.Text)
	case len(documents) == 0:
		return document{}, from.errorf(0, "the file is empty, as after a download that failed; make it again, or remove it")
	case len(documents) > 1:
		return document{}, from.errorf(documents[1].Line(), "a second YAML document begins here, and a template has one; split the file, or move it away")
	}
	// Aliases make a small file large.
	if err := r.charge(from.path, int64(max(documents[0].Weight()-len(source), 0))); err != nil {
		return document{}, err
	}
	root, problem := documents[0].Template()
	if problem != nil {
		return document{}, from.errorf(problem.Line, "%s", problem.Text)
	}
	return document{from, root, documents[0].LineOf}, nil
}
