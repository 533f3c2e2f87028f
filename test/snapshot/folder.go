package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// folder holds the snapshots of one test. Its subfolders belong to subtests.
type folder string

var root = folder(filepath.Join("testdata", "snapshots"))

// disk lets one test at a time choose, fill or remove folders.
var disk sync.Mutex

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func levels(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

func (f folder) levels() []string {
	return levels(filepath.ToSlash(strings.TrimPrefix(string(f), string(root))))
}

// belongsTo reports whether f is one of the spellings of a test's name.
func (f folder) belongsTo(test string) bool {
	return slices.EqualFunc(f.levels(), levels(test), spellsLevel)
}

// isWithin reports whether f belongs to a test or lies below a folder that does.
func (f folder) isWithin(test string) bool {
	own, wanted := f.levels(), levels(test)
	return len(own) >= len(wanted) && slices.EqualFunc(own[:len(wanted)], wanted, spellsLevel)
}

// names lists f. Unlike a look-up by path, that tells prod from Prod on every file system.
func (f folder) names() (names []string, err error) {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// foldersOf returns the folder that a test writes to, and those that exist under any spelling of its name.
func foldersOf(test string) (home folder, existing []folder, err error) {
	home, existing = root, []folder{root}
	for _, level := range levels(test) {
		names, err := home.names()
		if err != nil {
			return "", nil, err
		}
		home = folder(home.path(folderName(level, names)))
		parents := existing
		existing = nil
		for _, parent := range parents {
			if names, err = parent.names(); err != nil {
				return "", nil, err
			}
			for _, name := range names {
				if spellsLevel(name, level) {
					existing = append(existing, folder(parent.path(name)))
				}
			}
		}
	}
	return home, existing, nil
}

// below returns the folders under f at any depth. It follows no link, and passes over what it cannot read.
func (f folder) below() (folders []folder) {
	entries, _ := os.ReadDir(string(f))
	for _, entry := range entries {
		if child := folder(f.path(entry.Name())); entry.IsDir() {
			folders = append(append(folders, child), child.below()...)
		}
	}
	return folders
}

// prune removes f and then its parents, as long as they are empty.
func (f folder) prune() {
	for ; f != root; f = folder(filepath.Dir(string(f))) {
		// Remove would take a link to a folder, however full.
		if info, err := os.Lstat(string(f)); err != nil || !info.IsDir() || os.Remove(string(f)) != nil {
			return
		}
	}
}
