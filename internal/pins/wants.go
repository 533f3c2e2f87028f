package pins

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// MetadataType marks a Want among the metadata of a cloud assembly.
const MetadataType = "ekskit:pin"

// User is the kind of construct that takes a pin.
type User string

// The users.
const (
	ForAddon       User = "addon"
	ForNodegroup   User = "nodegroup"
	ForSelfManaged User = "self-managed"
	ForKarpenter   User = "karpenter"
)

// Want is a construct's use of a pin, whether the file has that pin or not.
type Want struct {
	Key
	// File is the Pins prop as it was given, so that the assembly holds no path of the machine.
	File string
	// Stack is the path of the stack that gets deployed, and Path that of the construct.
	Stack, Path string
	User        User
}

// Encode returns the data of the metadata entry.
func (w Want) Encode() string {
	encoded, _ := json.Marshal(w) // it has only strings and a number
	return string(encoded)
}

// metadata has the entries of each construct's path.
type metadata map[string][]struct {
	Type string
	Data json.RawMessage
}

// ReadWants returns the wants of a cdk.out folder and its stages, sorted.
func ReadWants(dir string) (wants []Want, err error) {
	var manifest struct {
		Artifacts map[string]struct {
			Type, AdditionalMetadataFile string
			Metadata                     metadata
			Properties                   struct{ DirectoryName string }
		}
	}
	if err := readJSON(filepath.Join(dir, "manifest.json"), &manifest); err != nil {
		return nil, err
	}
	for _, artifact := range manifest.Artifacts {
		var more []Want
		if stage := artifact.Properties.DirectoryName; artifact.Type != "cdk:cloud-assembly" {
			more, err = artifact.Metadata.wants(dir, artifact.AdditionalMetadataFile)
		} else if filepath.IsLocal(stage) && filepath.Clean(stage) != "." {
			more, err = ReadWants(filepath.Join(dir, stage))
		}
		if err != nil {
			return nil, err
		}
		wants = append(wants, more...)
	}
	slices.SortFunc(wants, func(a, b Want) int { return cmp.Or(a.Compare(b.Key), cmp.Compare(a.Path, b.Path)) })
	return slices.Compact(wants), nil
}

// wants also reads the file in which CDK keeps what the manifest has no room for.
func (m metadata) wants(dir, overflowFile string) (wants []Want, err error) {
	var overflow metadata
	if overflowFile != "" {
		if err := readJSON(filepath.Join(dir, overflowFile), &overflow); err != nil {
			return nil, err
		}
	}
	for _, entries := range slices.Concat(slices.Collect(maps.Values(m)), slices.Collect(maps.Values(overflow))) {
		for _, entry := range entries {
			if entry.Type != MetadataType {
				continue
			}
			var data string
			var want Want
			if json.Unmarshal(entry.Data, &data) != nil || json.Unmarshal([]byte(data), &want) != nil || !want.isKnown() {
				return nil, fmt.Errorf("%s wants a pin that this command does not know, %.200s; run `%s` in the app's module, so that both have one version of ekskit", dir, cmp.Or(data, string(entry.Data)), Command)
			}
			wants = append(wants, want)
		}
	}
	return wants, nil
}

func (w Want) isKnown() bool {
	return w.File != "" && w.Kubernetes > 0 && (w.Kind == Addon || w.Kind == Image && w.image().ReleaseParameter(w.Kubernetes) != "")
}

func readJSON[T any](path string, into *T) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s: %w; synthesize again", path, err)
	}
	return nil
}
