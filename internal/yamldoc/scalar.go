package yamldoc

import (
	"encoding/json"
	"math"
	"regexp"
	"strconv"
)

var booleanWords = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

var leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)

// Scalar returns what a single value means in the dialect. One with no meaning comes back as its text.
func (n Node) Scalar() (any, *Problem) {
	if n.Kind() != Scalar {
		return nil, nil
	}
	written, tag := n.raw.Value, n.raw.Tag
	if truth, isWord := booleanWords[written]; isWord && tag == "!!bool" {
		return truth, nil
	} else if isWord && n.raw.Style == 0 {
		return n.word(truth)
	}
	switch tag {
	case "!!bool", "!!binary":
	case "!!int", "!!float":
		if n.inText && n.dialect.onlyJSONNumbers && !json.Valid([]byte(written)) {
			return written, nil
		}
	default: // dates too, which JSON lacks
		return written, nil
	}
	var value any
	if n.raw.Decode(&value) != nil {
		return written, problemf(n.line, Invalid, "%.80q does not fit its tag %s. Remove the tag.", written, tag)
	}
	if number, isFloat := value.(float64); isFloat && (math.IsInf(number, 0) || math.IsNaN(number)) {
		return written, problemf(n.line, Invalid, "%.80s is a number that JSON cannot hold. Give a finite one, or put it in quotes.", written)
	}
	if n.dialect.doubtsWords && leadingZero.MatchString(written) {
		return value, problemf(n.line, Ambiguous, "%.80s has a leading zero, so it may be read as an octal number. Remove the zero, or put the value in quotes.", written)
	}
	return value, nil
}

// word reads one of the booleans that only YAML 1.1 has.
func (n Node) word(truth bool) (any, *Problem) {
	switch written, d := n.raw.Value, n.dialect; {
	case n.inText:
		return written, problemf(n.line, Ambiguous, "%s is %t to %s, but only text fits here, so it is kept as text. Put it in quotes.", written, truth, d.consumer)
	case !d.booleanWords:
		return written, problemf(n.line, Ambiguous, "%s is %t in YAML 1.1 and text in YAML 1.2, and %s does not say which it reads. Write %[2]t, or put it in quotes.", written, truth, d.consumer)
	case d.doubtsWords:
		return truth, problemf(n.line, Ambiguous, "%s is read as %t, as %s reads it. Write %[2]t, or put it in quotes if it is text.", written, truth, d.consumer)
	}
	return truth, nil
}

// key returns the text that a single value becomes as a key.
func (n Node) key() (string, *Problem) {
	if n.dialect.isTemplate {
		return n.templateKey(), nil
	}
	written := n.Text()
	if _, isWord := booleanWords[written]; !n.dialect.typedKeys || n.raw.Tag == "!!str" && !isWord {
		return written, nil
	}
	typed := n
	typed.inText = false
	read := written
	switch value, _ := typed.Scalar(); value := value.(type) {
	case bool:
		read = strconv.FormatBool(value)
	case int:
		read = strconv.Itoa(value)
	case float64:
		read = strconv.FormatFloat(value, 'g', -1, 32)
	case string:
		return value, nil
	}
	switch {
	case read == written:
		return written, nil
	case n.inText:
		return written, problemf(n.line, Ambiguous, "the key %.80s is %s to %s, but it is a name here, so it is kept as written. Put it in quotes.", written, read, n.dialect.consumer)
	}
	return read, problemf(n.line, Ambiguous, "%s reads the key %.80s as %s. Put it in quotes to keep it as written.", n.dialect.consumer, written, read)
}
