package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/pins"
)

func isAssembly(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, assembly.Manifest))
	return err == nil
}

// splitFolder tells a cdk.out from the stack patterns after it. The folder is "" when none is given.
func splitFolder(arguments []string) (folder string, patterns []string) {
	if len(arguments) > 0 && filepath.Base(arguments[0]) == assembly.Manifest {
		return filepath.Dir(arguments[0]), arguments[1:]
	} else if len(arguments) > 0 {
		if first := arguments[0]; isAssembly(first) || filepath.IsAbs(first) || strings.HasPrefix(first, ".") || filepath.Ext(filepath.Clean(first)) == ".out" {
			return first, arguments[1:]
		}
	}
	return "", arguments
}

// defaultFolder is where `cdk synth` writes.
func defaultFolder() string {
	var settings struct{ Output string }
	_ = readOptionalJSON(pins.ProjectFile, &settings) // the CDK CLI reports a broken one
	return cmp.Or(settings.Output, "cdk.out")
}

func readAssembly(folder string) ([]assembly.Stack, error) {
	if !isAssembly(folder) {
		return nil, fmt.Errorf("%s has no %s; run `cdk synth` first, or give the folder that it wrote", folder, assembly.Manifest)
	}
	stacks, err := assembly.ReadCloudAssembly(folder)
	if err == nil && len(stacks) == 0 {
		err = fmt.Errorf("%s holds no stack", folder)
	}
	return stacks, err
}
