package e2e_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	kubectlTypePrefix = "Custom::AWSCDK-EKS-"
	helmChartType     = kubectlTypePrefix + "HelmChart"
	patchType         = kubectlTypePrefix + "KubernetesPatch"
)

// kubectlResource is a chart, manifest or patch, with its properties as the handler gets them.
type kubectlResource struct {
	id, resourceType string
	properties       map[string]string
	retained         bool
}

// kubectlTemplate is the part of a template that CDK's kubectl handler serves.
type kubectlTemplate struct {
	asset     string            // the folder of the handler's code
	resources []kubectlResource // in an order that DependsOn allows
}

func readKubectlTemplate(t *testing.T, assembly, stack string) kubectlTemplate {
	t.Helper()
	raw, err := os.ReadFile(filepath.Join(assembly, stack+".template.json"))
	require.NoError(t, err)
	var file struct {
		Resources map[string]struct {
			Type, DeletionPolicy string
			DependsOn            []string
			Properties           map[string]json.RawMessage
		}
	}
	require.NoError(t, json.Unmarshal(raw, &file))
	handlers, err := filepath.Glob(filepath.Join(assembly, "asset.*", "helm", "__init__.py"))
	require.NoError(t, err)
	require.Len(t, handlers, 1)

	template := kubectlTemplate{asset: filepath.Dir(filepath.Dir(handlers[0]))}
	visited := map[string]bool{}
	var visit func(id string)
	visit = func(id string) {
		if visited[id] {
			return
		}
		visited[id] = true
		declared := file.Resources[id]
		for _, earlier := range declared.DependsOn {
			visit(earlier)
		}
		if !strings.HasPrefix(declared.Type, kubectlTypePrefix) {
			return
		}
		properties := map[string]string{}
		for name, value := range declared.Properties {
			properties[name] = propertyText(t, value)
		}
		template.resources = append(template.resources, kubectlResource{id, declared.Type, properties, declared.DeletionPolicy == "Retain"})
	}
	for _, id := range slices.Sorted(maps.Keys(file.Resources)) {
		visit(id)
	}
	return template
}

// propertyText makes a string of a value, as CloudFormation does for a custom resource.
// A reference to anything but the region becomes a placeholder.
func propertyText(t *testing.T, value json.RawMessage) string {
	t.Helper()
	var text string
	if json.Unmarshal(value, &text) == nil {
		return text
	}
	var function struct {
		Ref  string
		Join []json.RawMessage `json:"Fn::Join"`
	}
	switch {
	case json.Unmarshal(value, &function) != nil: // a boolean or a number
		return string(value)
	case function.Ref == "AWS::Region":
		return region
	case function.Join == nil:
		return "placeholder"
	}
	var parts []json.RawMessage
	require.NoError(t, json.Unmarshal(function.Join[1], &parts))
	var texts []string
	for _, part := range parts {
		texts = append(texts, propertyText(t, part))
	}
	return strings.Join(texts, propertyText(t, function.Join[0]))
}

func (template kubectlTemplate) without(resourceType string) kubectlTemplate {
	template.resources = slices.DeleteFunc(slices.Clone(template.resources), func(r kubectlResource) bool { return r.resourceType == resourceType })
	return template
}

// withTimeout changes how long one release is waited for.
func (template kubectlTemplate) withTimeout(release, timeout string) kubectlTemplate {
	template.resources = slices.Clone(template.resources)
	for i, r := range template.resources {
		if r.resourceType == helmChartType && r.properties["Release"] == release {
			template.resources[i].properties = maps.Clone(r.properties)
			template.resources[i].properties["Timeout"] = timeout
		}
	}
	return template
}

func (template kubectlTemplate) find(id string) (kubectlResource, bool) {
	i := slices.IndexFunc(template.resources, func(r kubectlResource) bool { return r.id == id })
	if i < 0 {
		return kubectlResource{}, false
	}
	return template.resources[i], true
}

// kubectlStack sends the handler the events that CloudFormation would, one at a time.
type kubectlStack struct {
	kubectlHandler
	deployed kubectlTemplate
}

// deploy creates or updates the stack, and rolls it back if a resource fails.
func (s *kubectlStack) deploy(template kubectlTemplate) error {
	s.t.Helper()
	send, stop := s.start(template.asset)
	defer stop()
	reached, failure := createAndUpdate(send, s.deployed, template)
	if failure != nil {
		s.rollBack(send, reached)
		return failure
	}
	require.NoError(s.t, deleteDropped(send, s.deployed, template), "cleanup")
	s.deployed = template
	return nil
}

// rollBack leaves out a resource whose create failed, since CDK's provider framework ignores its delete.
func (s *kubectlStack) rollBack(send func(handlerEvent) error, reached kubectlTemplate) {
	s.t.Helper()
	last := len(reached.resources) - 1
	if _, existed := s.deployed.find(reached.resources[last].id); !existed {
		reached.resources = reached.resources[:last]
	}
	touched := kubectlTemplate{resources: slices.DeleteFunc(slices.Clone(s.deployed.resources), func(r kubectlResource) bool {
		_, wasReached := reached.find(r.id)
		return !wasReached
	})}
	_, err := createAndUpdate(send, reached, touched)
	require.NoError(s.t, errors.Join(err, deleteDropped(send, reached, s.deployed)), "rollback")
}

func (s *kubectlStack) destroy() {
	s.t.Helper()
	require.NoError(s.t, s.deploy(kubectlTemplate{asset: s.deployed.asset}))
}

// createAndUpdate returns the resources that it reached. After a failure, the last of them is the one that failed.
func createAndUpdate(send func(handlerEvent) error, before, after kubectlTemplate) (reached kubectlTemplate, err error) {
	for _, r := range after.resources {
		reached.resources = append(reached.resources, r)
		switch old, existed := before.find(r.id); {
		case !existed:
			err = send(handlerEvent{"Create", r.resourceType, r.properties})
		case !maps.Equal(old.properties, r.properties):
			err = send(handlerEvent{"Update", r.resourceType, r.properties})
		}
		if err != nil {
			return reached, fmt.Errorf("%s: %w", r.id, err)
		}
	}
	return reached, nil
}

func deleteDropped(send func(handlerEvent) error, before, after kubectlTemplate) error {
	for _, r := range slices.Backward(before.resources) {
		if _, kept := after.find(r.id); kept || r.retained {
			continue
		}
		if err := send(handlerEvent{"Delete", r.resourceType, r.properties}); err != nil {
			return fmt.Errorf("%s: %w", r.id, err)
		}
	}
	return nil
}
