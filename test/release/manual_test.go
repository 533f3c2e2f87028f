package release_test

import (
	"fmt"
	"go/doc/comment"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const cdk = "github.com/aws/aws-cdk-go/awscdk/v2"

// snippetImports and the library's own packages are what a snippet may use without saying so.
var snippetImports = []string{
	"log", "testing", "github.com/aws/jsii-runtime-go", "github.com/aws/constructs-go/constructs/v10",
	cdk, cdk + "/awsec2", cdk + "/awseks", cdk + "/awseksv2", cdk + "/awsiam", cdk + "/awslambda", cdk + "/awsrds", cdk + "/awss3",
}

// snippetNames is what a snippet may take as given.
const snippetNames = `
var (
	app awscdk.App
	stack, clusterStack, workerStack, dataStack awscdk.Stack
	vpc awsec2.IVpc
	cluster eks.ICluster
	cdkCluster awseks.Cluster
	bucket awss3.IBucket
	layer awslambda.ILayerVersion
	kube *kubectl.Props
	adminArn, policyJSON string
	define func(awscdk.App)
)
`

func pages(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		for _, path := range paths {
			found[path] = read(t, path)
		}
	}
	require.Greater(t, len(found), 10)
	return found
}

func codeBlocks(language, page string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// snippets returns the Go of the pages and the package comments, by where it stands.
func snippets(t *testing.T) map[string][]string {
	t.Helper()
	found := map[string][]string{}
	for path, page := range pages(t) {
		if filepath.Base(path) != "tutorial.md" { // whose files need each other, and which test/e2e runs
			found[path] = codeBlocks("go", page)
		}
	}
	for _, p := range public(t) {
		for _, file := range p.Syntax {
			for _, block := range new(comment.Parser).Parse(file.Doc.Text()).Content {
				if code, isCode := block.(*comment.Code); isCode && !strings.HasPrefix(code.Text, "UPDATE_SNAPSHOTS=") {
					found[p.PkgPath] = append(found[p.PkgPath], code.Text)
				}
			}
		}
	}
	return found
}

var unused = regexp.MustCompile(`imported (as \w+ )?and not used|declared and not used`)

func compile(t *testing.T, snippet string) []error {
	t.Helper()
	from := newSources(t, nil)
	if strings.HasPrefix(snippet, "package ") {
		_, problems := from.check("snippet", snippet)
		return problems
	}
	file := "package snippet\n"
	for _, path := range snippetImports {
		file += fmt.Sprintf("import %q\n", path)
	}
	for _, p := range public(t) {
		file += fmt.Sprintf("import %q\n", p.PkgPath)
	}
	if !strings.HasPrefix(snippet, "func ") {
		snippet = "func _() {\n" + snippet + "\n}"
	}
	_, problems := from.check("snippet", file+snippetNames+snippet)
	return slices.DeleteFunc(problems, func(err error) bool { return unused.MatchString(err.Error()) })
}

func TestSnippetsCompile(t *testing.T) {
	count := 0
	for place, blocks := range snippets(t) {
		for _, snippet := range blocks {
			count++
			assert.Empty(t, compile(t, snippet), "%s:\n%s", place, snippet)
		}
	}
	assert.Greater(t, count, 20)
	assert.NotEmpty(t, compile(t, `eks.NewNodegroup(stack, "a", cluster, &eks.NodegroupProps{Size: 2})`))
}

// Pages, comments and error messages all name the API, and the compiler sees none of them.
func TestNamesInProseExist(t *testing.T) {
	prose, scopes := pages(t), map[string]*types.Scope{}
	for _, p := range public(t) {
		scopes[p.Name] = p.Types.Scope()
		for _, path := range p.GoFiles {
			prose[path] = read(t, path)
		}
	}
	for path, text := range prose {
		for _, match := range regexp.MustCompile(`(?:^|[^\w.])([a-z]+)\.([A-Z]\w*)(?:\.([A-Z]\w*))?`).FindAllStringSubmatch(text, -1) {
			scope := scopes[match[1]]
			if scope == nil || strings.Contains(text, module+"/internal/"+match[1]+`"`) || strings.Contains(text, match[1]+" := ") {
				continue
			}
			object := scope.Lookup(match[2])
			if assert.NotNil(t, object, "%s names %s", path, match[0]) && token.IsExported(match[3]) {
				member, _, _ := types.LookupFieldOrMethod(object.Type(), true, object.Pkg(), match[3])
				assert.NotNil(t, member, "%s names %s", path, match[0])
			}
		}
	}
}

var notInAnchors = regexp.MustCompile(`[^a-z0-9 -]`)

func TestLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	for path, page := range all {
		for _, match := range regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(path), match[1])
			if match[1] == "" {
				target = path
			}
			existing, err := filepath.Glob(target)
			require.NoError(t, err)
			assert.NotEmpty(t, existing, "%s links to %s", path, match[0])
			anchors := []string{""}
			for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(all[target], -1) {
				anchors = append(anchors, strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
			}
			assert.Contains(t, anchors, match[2], "%s links to %s", path, match[0])
		}
		if filepath.Base(filepath.Dir(path)) == "docs" {
			assert.Contains(t, all[filepath.Join(root, "README.md")], "](docs/"+filepath.Base(path)+")", "the README lists every page")
		}
	}
}
