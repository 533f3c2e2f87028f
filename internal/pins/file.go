package pins

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ProjectFile marks the folder of a CDK project.
const ProjectFile = "cdk.json"

// maxBytes is room for some 100,000 pins.
const maxBytes = 8 << 20

// Project returns the nearest folder at or above dir that has a cdk.json. Without one, it returns dir.
func Project(dir string) (folder string, found bool) {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	for folder = dir; ; folder = filepath.Dir(folder) {
		if info, err := os.Stat(filepath.Join(folder, ProjectFile)); err == nil && !info.IsDir() {
			return folder, true
		}
		if folder == filepath.Dir(folder) {
			return dir, false
		}
	}
}

// Locate returns the file that a Pins prop names. It follows links, so that writing the file keeps them.
func Locate(project, prop string) string {
	path := filepath.FromSlash(prop)
	if !filepath.IsAbs(path) {
		path = filepath.Join(project, path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}

// File is a file of pins as it was read.
type File struct {
	Path   string
	Exists bool
	Pins   Set

	content []byte
	mode    fs.FileMode
}

// Read reads a file. One that does not exist has no pins.
func Read(path string) (*File, error) {
	f := &File{Path: path, Pins: Set{}, mode: 0o644}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, nil
	case err != nil:
		return nil, fmt.Errorf("the pins cannot be read: %w", err)
	case !info.Mode().IsRegular() || info.Size() > maxBytes:
		return nil, fmt.Errorf("%s is not a plain file of up to %d MiB; give Pins a path such as ekskit.pins.json", path, maxBytes>>20)
	}
	f.Exists, f.mode = true, info.Mode().Perm()
	if f.content, err = os.ReadFile(path); err != nil {
		return nil, fmt.Errorf("the pins cannot be read: %w", err)
	}
	if f.Pins, err = Parse(f.content); err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	return f, nil
}

// Write gives each file of the updates its new pins. It replaces no file until it has written all the new ones beside them.
func Write(updates []*Update) (err error) {
	drafts := map[string]string{}
	defer func() {
		for _, draft := range drafts {
			_ = os.Remove(draft) // it is gone, unless something failed
		}
	}()
	for _, u := range updates {
		if !u.Differs() {
			continue
		}
		if drafts[u.File.Path], err = u.File.draft(u.Pins); err != nil {
			return fmt.Errorf("%s cannot be written: %w", u.File.Path, err)
		}
	}
	for path, draft := range drafts {
		if err := os.Rename(draft, path); err != nil {
			return fmt.Errorf("%s cannot be written: %w", path, err)
		}
	}
	return nil
}

// draft writes pins to a new file in the folder of f, and returns its path even after an error.
func (f *File) draft(pins Set) (string, error) {
	if now, _ := os.ReadFile(f.Path); !bytes.Equal(now, f.content) { // a missing file has no content
		return "", errors.New("something else changed it during this update; run the update again")
	}
	folder := filepath.Dir(f.Path)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(folder, "."+filepath.Base(f.Path)+".*")
	if err != nil {
		return "", err
	}
	_, err = draft.Write(pins.Encode())
	return draft.Name(), errors.Join(err, draft.Chmod(f.mode), draft.Sync(), draft.Close())
}
