package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/text"
)

const infoKey = "ekskit:snapshot"

// file is a snapshot file, or what is left of one.
type file struct {
	path  string
	stack assembly.Stack
	// test is the test that wrote the file, which tells a folder from a copy of it. Older files name none.
	test   string
	damage error
}

func (f file) name() string   { return filepath.Base(f.path) }
func (f file) folder() folder { return folder(filepath.Dir(f.path)) }

// isRenamed reports whether somebody saved the file under a name that this package would not give it.
func (f file) isRenamed() bool { return f.damage == nil && !spellsStack(f.name(), f.stack.Path) }

// isFromElsewhere reports whether the file was written for another folder than the one that it is in.
func (f file) isFromElsewhere() bool { return f.test != "" && !f.folder().belongsTo(f.test) }

// content is what a test writes for a stack. Only this package reads the test's name, and no comparison sees it.
func content(stack assembly.Stack, test string) []byte {
	document := stack.Document()
	assembly.Object(assembly.Object(document["Metadata"])[infoKey])["Test"] = test
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(document) // it came from JSON
	return out.Bytes()
}

// files reads the snapshots in f. Anything else there is the user's.
func (f folder) files() (files []file, err error) {
	names, err := f.names()
	for _, name := range names {
		if found, isSnapshot := readFile(f.path(name)); isSnapshot {
			files = append(files, found)
		}
	}
	return files, err
}

func readFile(path string) (_ file, isSnapshot bool) {
	if info, err := os.Stat(path); !strings.HasSuffix(path, assembly.Suffix) || err == nil && info.IsDir() {
		return file{}, false
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		return file{path: path, damage: err}, true
	}
	source := text.Clean(string(raw))
	if isCutShort(source) { // perhaps before the part that marks it as a snapshot
		return file{path: path, damage: fmt.Errorf("%s: the file is empty or cut short", path)}, true
	}
	if !assembly.IsSnapshot(path) {
		return file{}, false
	}
	stack, err := assembly.ReadTemplate(path)
	if err != nil {
		return file{path: path, damage: err}, true
	}
	var document struct {
		Metadata struct {
			Info struct{ Test string } `json:"ekskit:snapshot"`
		}
	}
	_ = json.Unmarshal([]byte(source), &document) // without a name, the file counts as an older one
	return file{path: path, stack: stack, test: document.Metadata.Info.Test}, stack.Format != 0
}

func isCutShort(source string) bool {
	// A crash can leave zeros in place of what was not yet on the disk.
	err := json.NewDecoder(strings.NewReader(strings.TrimRight(source, "\x00"))).Decode(new(json.RawMessage))
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
