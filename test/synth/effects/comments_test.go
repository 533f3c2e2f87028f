package effects_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	st "github.com/ekskit/ekskit/test/synth/internal/synthtest"
)

// A prop is an exported field of an exported struct in constructs or stacks. A group only gathers other props.
type prop struct {
	comment, typeComment string
	isGroup              bool
}

// readProps returns the props by names such as eks.Disk.IOPS.
func readProps(t *testing.T) map[string]prop {
	t.Helper()
	props, structs, typeOf := map[string]prop{}, map[string]bool{}, map[string]string{}
	for _, file := range publicFiles(t) {
		eachStruct(file, func(name, comment string, fields []*ast.Field) {
			structs[name] = true
			for _, field := range fields {
				for _, id := range field.Names {
					if id.IsExported() {
						props[name+"."+id.Name] = prop{comment: oneLine(field.Doc), typeComment: comment}
						typeOf[name+"."+id.Name] = qualified(file, field.Type)
					}
				}
			}
		})
	}
	for name, p := range props {
		p.isGroup = structs[typeOf[name]]
		props[name] = p
	}
	require.Greater(t, len(props), 250)
	return props
}

func publicFiles(t *testing.T) (files []*ast.File) {
	t.Helper()
	for _, folder := range []string{"constructs", "stacks"} {
		require.NoError(t, filepath.WalkDir(filepath.Join(st.Root(), folder), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case slices.Contains([]string{"internal", "findings", "eksctl"}, entry.Name()): // they take no props
				return fs.SkipDir
			case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
				var file *ast.File
				file, err = parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
				files = append(files, file)
			}
			return err
		}))
	}
	return files
}

func eachStruct(file *ast.File, visit func(name, comment string, fields []*ast.Field)) {
	for _, declaration := range file.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.TYPE {
			for _, spec := range group.Specs {
				spec := spec.(*ast.TypeSpec)
				if body, ok := spec.Type.(*ast.StructType); ok && spec.Name.IsExported() && !isConstruct(body) {
					visit(qualified(file, spec.Name), oneLine(group.Doc), body.Fields.List)
				}
			}
		}
	}
}

// isConstruct tells a result from props: a program reads its fields, and sets none.
func isConstruct(body *ast.StructType) bool {
	return slices.ContainsFunc(body.Fields.List, func(field *ast.Field) bool {
		return field.Names == nil && types.ExprString(field.Type) == "constructs.Construct"
	})
}

func qualified(file *ast.File, expression ast.Expr) string {
	if id, isLocal := expression.(*ast.Ident); isLocal {
		return file.Name.Name + "." + id.Name
	}
	return types.ExprString(expression)
}

func oneLine(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}

var (
	effectWord  = regexp.MustCompile(`\b(in place|rolls|replaces|create-only)\b`)
	refusalWord = regexp.MustCompile(`\b(fails|rejects|rejected|blocks)\b`)
)

// statedEffects reads a comment. A replacement must block if its own sentence says so.
func statedEffects(comment string) []effect {
	var stated []effect
	for sentence := range strings.SplitSeq(strings.ToLower(comment), ". ") {
		for _, word := range effectWord.FindAllString(sentence, -1) {
			if effect(word) == isReplaced && refusalWord.MatchString(sentence) {
				word = string(isRejected)
			}
			stated = append(stated, effect(word))
		}
	}
	return distinct(stated)
}

func distinct(effects []effect) []effect {
	return slices.Compact(slices.Sorted(slices.Values(effects)))
}
