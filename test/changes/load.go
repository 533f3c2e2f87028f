package changes

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
)

// What lies beside templates in a CDK project and is known not to be one.
var otherJSON = []string{"cdk.json", "cdk.context.json", "package.json", "package-lock.json", "tsconfig.json"}

// load reads both sides, which are two folders or two files.
func load(before, after string) (old, updated []assembly.Stack, err error) {
	for _, root := range []string{before, after} {
		if _, err := os.Stat(root); err != nil {
			return nil, nil, err
		}
	}
	switch {
	case isFolder(before) != isFolder(after):
		err = fmt.Errorf("one of %s and %s is a file; give two folders, or two files", before, after)
	case !isFolder(before):
		old, updated, err = loadFiles(before, after)
	default:
		if old, err = loadFolder(before); err == nil {
			updated, err = loadFolder(after)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	assembly.Align(old, updated)
	return old, updated, nil
}

// loadFiles reads two templates of one stack.
func loadFiles(before, after string) (old, updated []assembly.Stack, err error) {
	was, err := new(assembly.Reader).Loose(before)
	if err != nil {
		return nil, nil, err
	}
	is, err := new(assembly.Reader).Loose(after)
	if err != nil {
		return nil, nil, err
	}
	named := is.Info
	if is.Format == 0 && was.Format != 0 {
		named = was.Info
	}
	for _, stack := range []*assembly.Stack{&was, &is} {
		if stack.Path, stack.Parent = named.Path, ""; stack.Format == 0 {
			stack.Name = named.Name
		}
	}
	return []assembly.Stack{was}, []assembly.Stack{is}, nil
}

func loadFolder(root string) ([]assembly.Stack, error) {
	sources, files, err := find(root)
	if err != nil {
		return nil, err
	}
	var reader assembly.Reader
	if err := reader.CheckSizes(files); err != nil {
		return nil, err
	}
	var all []assembly.Stack
	for _, name := range sources {
		dir, stacks := name, make([]assembly.Stack, 1)
		if source := filepath.Join(root, name); isFolder(source) {
			stacks, err = reader.CloudAssembly(source)
		} else {
			dir = path.Dir(name)
			stacks[0], err = reader.Loose(source)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, below(dir, stacks)...)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("%s holds no template; give a cdk.out, a snapshot folder, or one with .json, .yaml, .yml or .template files", root)
	}
	assembly.Nest(all)
	return all, checkDistinct(root, all)
}

// find returns the names of the cdk.out folders and loose templates below root, and the full paths of the latter.
func find(root string) (sources, files []string, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", root, err)
		}
		file := filepath.Join(root, name)
		_, noManifest := os.Stat(filepath.Join(file, assembly.Manifest))
		switch base := entry.Name(); {
		case entry.IsDir() && noManifest == nil:
			sources = append(sources, name)
			return fs.SkipDir
		case entry.IsDir() && name != "." && (base == "node_modules" || strings.HasPrefix(base, ".")):
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0 && isFolder(file) && base != "node_modules":
			return fmt.Errorf("%s is a link to a folder, and links are not followed; copy the folder here", file)
		case !entry.IsDir() && !slices.Contains(otherJSON, base) && assembly.HasTemplateName(base):
			sources, files = append(sources, name), append(files, file)
		}
		return nil
	})
	return sources, files, err
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// below keeps apart the stacks of several apps in one folder.
func below(dir string, stacks []assembly.Stack) []assembly.Stack {
	for i := range stacks {
		stacks[i].Path = path.Join(dir, stacks[i].Path)
		if stacks[i].Parent != "" {
			stacks[i].Parent = path.Join(dir, stacks[i].Parent)
		}
	}
	return stacks
}

func checkDistinct(root string, stacks []assembly.Stack) error {
	seen := map[string]bool{}
	for _, stack := range stacks {
		if seen[stack.Path] {
			return fmt.Errorf("%s holds two templates of the stack %s; remove the copy", root, stack.Path)
		}
		seen[stack.Path] = true
	}
	return nil
}
