package cfn

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/values"
	"github.com/ekskit/ekskit/internal/yamldoc"
)

// Document reads the JSON or YAML that a text holds, such as a manifest. Any other value comes back as it is.
// The consumers of such documents tell 1 from "1" and null from nothing, so the result does too.
// Each call counts toward the App's limits, so check Err after the last.
func (s *Stack) Document(v Value) Value {
	const bytesPerValue = 32 // parsing takes time even where it finds few values
	if v.Kind() != Text && v.Kind() != Unknown || !s.spend(size{values: len(v.text) / bytesPerValue}) {
		return v
	}
	document := parse(v)
	if !s.spend(document.size) {
		return v
	}
	return document
}

func parse(v Value) Value {
	var tree any
	decoder := json.NewDecoder(strings.NewReader(v.text))
	if decoder.UseNumber(); decoder.Decode(&tree) == nil && !decoder.More() {
		return documentOf(tree)
	}
	documents, problem := yamldoc.Read(v.text, yamldoc.EKS)
	switch {
	case problem != nil || len(documents) > 1:
	case len(documents) == 0:
		return ObjectOf(nil)
	case documents[0].Kind() != yamldoc.Scalar:
		return documentOf(documents[0].Value(func(*yamldoc.Problem) {})) // the consumer judges the text, and this only compares it
	}
	return v
}

func documentOf(tree any) Value {
	switch tree := tree.(type) {
	case string:
		return TextOf(tree)
	case []any:
		items := make([]Value, len(tree))
		for i, item := range tree {
			items[i] = documentOf(item)
		}
		return ListOf(items...)
	case values.Tree:
		fields := make(map[string]Value, len(tree))
		for key, field := range tree {
			fields[key] = documentOf(field)
		}
		return ObjectOf(fields)
	case nil:
		return seal(node{kind: Text, text: "null"}, 1)
	}
	return seal(node{kind: Text, text: fmt.Sprint(tree)}, 1)
}

// Diff returns the dotted paths at which two values differ, sorted. It does not look inside lists.
func Diff(before, after Value) []string { return appendDiff(nil, "", before, after) }

func appendDiff(paths []string, path string, before, after Value) []string {
	const longestPath = 300
	isObject := func(v Value) bool { return v.Kind() == Object || v.IsAbsent() }
	switch {
	case before.Equal(after):
		return paths
	case !isObject(before) || !isObject(after) || len(path) > longestPath:
		return append(paths, strings.TrimPrefix(path, "."))
	}
	keys := slices.Concat(before.Keys(), after.Keys())
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		paths = appendDiff(paths, path+"."+key, before.Field(key), after.Field(key))
	}
	return paths
}

// Lost returns the Items of before that after lacks.
func Lost(before, after Value) []Value {
	kept := map[[16]byte]bool{}
	for _, item := range after.Items() {
		kept[item.digest] = true
	}
	return slices.DeleteFunc(slices.Clone(before.Items()), func(item Value) bool { return kept[item.digest] })
}
