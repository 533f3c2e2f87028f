package cfn

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Kind is the shape of a Value.
type Kind int

// The kinds. The zero Value is Absent.
const (
	Absent Kind = iota
	// Text is any scalar, since CloudFormation does not tell 1 from "1".
	Text
	List
	Object
	// Unknown is known only at deploy time, in whole or in part. Two are equal when they come from equal inputs.
	Unknown
)

// Value is an evaluated piece of a template. It never changes, so values share their parts, and comparing two takes
// constant time.
type Value struct{ *node }

type node struct {
	kind   Kind
	text   string
	items  []Value
	fields map[string]Value
	choice *choice // of an Unknown from an undecided Fn::If

	digest [16]byte
	size   size
}

type choice struct{ test, then, otherwise Value }

// size is what a value takes when it is written out: bytes of text, and values below it.
type size struct{ bytes, values int }

func (s *size) add(part Value) {
	if part.node != nil {
		s.bytes, s.values = s.bytes+part.size.bytes, s.values+part.size.values+1
	}
}

// seal completes a node. Nodes with different tags are never equal.
func seal(n node, tag byte) Value {
	content := append(make([]byte, 0, 128), byte(n.kind), tag)
	content, n.size.bytes = append(content, n.text...), len(n.text)
	for _, item := range n.items {
		content = append(content, item.digest[:]...)
		n.size.add(item)
	}
	for _, key := range slices.Sorted(maps.Keys(n.fields)) {
		field := n.fields[key]
		content = append(append(append(content, key...), 0), field.digest[:]...)
		n.size.bytes += len(key)
		n.size.add(field)
	}
	sum := sha256.Sum256(content)
	n.digest = [16]byte(sum[:16])
	return Value{&n}
}

// TextOf returns text as a Value. It is Unknown if the text came from an Unknown's String.
func TextOf(text string) Value {
	if hasPlaceholder(text) {
		return seal(node{kind: Unknown, text: text}, 0)
	}
	return seal(node{kind: Text, text: text}, 0)
}

// ListOf returns a list of the values that are present.
func ListOf(items ...Value) Value {
	return seal(node{kind: List, items: slices.DeleteFunc(slices.Clone(items), Value.IsAbsent)}, 0)
}

// ObjectOf returns an object of the fields that are present. It keeps the map.
func ObjectOf(fields map[string]Value) Value {
	maps.DeleteFunc(fields, func(_ string, field Value) bool { return field.IsAbsent() })
	return seal(node{kind: Object, fields: fields}, 0)
}

// Kind returns the value's shape.
func (v Value) Kind() Kind {
	if v.node == nil {
		return Absent
	}
	return v.kind
}

// IsAbsent holds for a property that is left out, null or AWS::NoValue.
func (v Value) IsAbsent() bool { return v.node == nil }

// Equal reports whether two values will be the same at deploy time, as far as the templates tell.
func (v Value) Equal(other Value) bool {
	return v.node == other.node || v.node != nil && other.node != nil && v.digest == other.digest
}

// Digest is short text that equal values share, for use as a map key.
func (v Value) Digest() string {
	if v.node == nil {
		return ""
	}
	return hex.EncodeToString(v.digest[:])
}

// String returns text as it is, and a list or object as JSON. Each unknown part is a placeholder: see Readable.
func (v Value) String() string {
	switch v.Kind() {
	case Absent:
		return ""
	case Text, Unknown:
		return v.text
	}
	var out strings.Builder
	v.writeJSON(&out)
	return out.String()
}

func (v Value) writeJSON(out *strings.Builder) {
	quote := func(text string) {
		quoted, _ := json.Marshal(text) // text always encodes
		out.Write(quoted)
	}
	switch v.kind {
	case List:
		out.WriteByte('[')
		for i, item := range v.items {
			out.WriteString(","[:min(i, 1)])
			item.writeJSON(out)
		}
		out.WriteByte(']')
	case Object:
		out.WriteByte('{')
		for i, key := range v.Keys() {
			out.WriteString(","[:min(i, 1)])
			quote(key)
			out.WriteByte(':')
			v.fields[key].writeJSON(out)
		}
		out.WriteByte('}')
	default:
		quote(v.text)
	}
}

// Items returns the elements of a list. Any other value that is present counts as a list of one, as it does in IAM.
func (v Value) Items() []Value {
	switch v.Kind() {
	case Absent:
		return nil
	case List:
		return v.items
	}
	return []Value{v}
}

// Strings returns the String of each of Items.
func (v Value) Strings() (texts []string) {
	for _, item := range v.Items() {
		texts = append(texts, item.String())
	}
	return texts
}

// Possible is Items, with those of both branches wherever an Fn::If is undecided.
func (v Value) Possible() []Value {
	return v.appendPossible(nil)
}

func (v Value) appendPossible(items []Value) []Value {
	switch {
	case v.IsAbsent():
	case v.kind == List:
		for _, item := range v.items {
			items = item.appendPossible(items)
		}
	case v.choice != nil:
		items = v.choice.otherwise.appendPossible(v.choice.then.appendPossible(items))
	default:
		items = append(items, v)
	}
	return items
}

// Keys returns the keys of an object, sorted.
func (v Value) Keys() []string {
	if v.Kind() != Object {
		return nil
	}
	return slices.Sorted(maps.Keys(v.fields))
}

// Field returns the value of one key of an object.
func (v Value) Field(key string) Value {
	if v.Kind() != Object {
		return Value{}
	}
	return v.fields[key]
}

// With returns a copy of an object in which one key has another value.
func (v Value) With(key string, field Value) Value {
	fields := map[string]Value{}
	if v.Kind() == Object {
		maps.Copy(fields, v.fields)
	}
	fields[key] = field
	return ObjectOf(fields)
}

// Get returns the value at a dotted path, in which * stands for each element of a list. What lies in an Unknown is
// Unknown, unless both branches of an Fn::If agree on it.
func (v Value) Get(path string) Value {
	key, rest, deeper := strings.Cut(path, ".")
	switch {
	case v.Kind() == Unknown && v.choice != nil:
		return either(v.choice.test, v.choice.then.Get(path), v.choice.otherwise.Get(path))
	case v.Kind() == Unknown:
		return unknown(anyShape, path, v)
	case key == "*" && deeper && v.Kind() == List:
		found := make([]Value, len(v.items))
		for i, item := range v.items {
			found[i] = item.Get(rest)
		}
		if list := ListOf(found...); len(list.items) > 0 {
			return list
		}
		return Value{}
	case key == "*":
		return v
	case deeper:
		return v.Field(key).Get(rest)
	}
	return v.Field(key)
}
