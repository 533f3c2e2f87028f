package yamldoc

import (
	"regexp"
	"strconv"
	"strings"
)

// The numbers of YAML 1.1, which lacks the 0o17, 089 and 1e3 that the parser also takes for numbers.
var (
	decimal     = regexp.MustCompile(`^([-+]?(0|[1-9][\d_]*)|([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?)$`)
	otherBase   = regexp.MustCompile(`^[-+]?0(b[01_]+|[0-7_]+|x[\da-fA-F_]+)$`)
	sexagesimal = regexp.MustCompile(`^[1-9]\d{0,5}(:[0-5]?\d){1,5}$`)
	jsonNumber  = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
)

// templateScalar follows the readers of the AWS CLI and cfn-lint, except that a date stays text.
func (n Node) templateScalar() any {
	if n.Kind() != Scalar {
		return nil
	}
	written, tag := n.raw.Value, n.raw.Tag
	if n.raw.Style != 0 && tag != "!!int" && tag != "!!float" && tag != "!!bool" {
		return written
	}
	truth, isWord := booleanWords[written]
	switch digits := strings.ReplaceAll(strings.TrimPrefix(written, "+"), "_", ""); {
	case isWord && len(written) > 1 && !n.fromCLI:
		return truth
	case tag == "!!bool":
		return strings.EqualFold(written, "true")
	case n.fromCLI:
		if jsonNumber.MatchString(written) {
			return Number(written)
		}
	case decimal.MatchString(written):
		return Number(digits)
	case otherBase.MatchString(written):
		if whole, err := strconv.ParseInt(digits, 0, 64); err == nil {
			return Number(strconv.FormatInt(whole, 10))
		}
	case sexagesimal.MatchString(written):
		sum := 0.0
		for part := range strings.SplitSeq(written, ":") {
			place, _ := strconv.ParseFloat(part, 64) // it is digits
			sum = 60*sum + place
		}
		return sum
	}
	return written
}

// Number returns a decimal number as a float64, or as its text if that would change a whole number's digits. Two
// large numbers then stay different, and whatever JavaScript has written stays a number.
func Number(literal string) any {
	number, err := strconv.ParseFloat(literal, 64)
	if err != nil || len(literal) > 15 && !strings.ContainsAny(literal, ".eE") && strconv.FormatFloat(number, 'f', -1, 64) != literal {
		return literal
	}
	return number
}
