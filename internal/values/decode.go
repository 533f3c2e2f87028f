package values

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/ekskit/ekskit/internal/token"
)

// maskedToken matches what ReadPassedOn puts in place of a token.
var maskedToken = regexp.MustCompile(`token[0-9a-f]{8}`)

// IsOpaque reports whether text holds a value that is only known later.
func IsOpaque(text string) bool {
	return token.In(text) || strings.Contains(text, "token") && maskedToken.MatchString(text)
}

// Decode fills a struct with what fits it of a tree. Other checks report what does not fit.
func Decode[T, V any](value V) (decoded T) {
	if raw, err := json.Marshal(value); err == nil {
		_ = json.Unmarshal(maskedToken.ReplaceAllLiteral(raw, []byte(token.Unknown)), &decoded)
	}
	return decoded
}

// Text takes any scalar, as Kubernetes does for an amount.
type Text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, (*string)(t)) != nil {
		*t = Text(raw)
	}
	return nil
}

// Texts converts a map that was decoded with Text.
func Texts(decoded map[string]Text) map[string]string {
	texts := make(map[string]string, len(decoded))
	for key, value := range decoded {
		texts[key] = string(value)
	}
	return texts
}

// OneOrMany takes a single text where a list is usual.
type OneOrMany []string

// UnmarshalJSON implements json.Unmarshaler.
func (o *OneOrMany) UnmarshalJSON(raw []byte) error {
	var one string
	if json.Unmarshal(raw, &one) == nil && one != "" {
		*o = OneOrMany{one}
	} else if json.Unmarshal(raw, (*[]string)(o)) != nil {
		*o = nil
	}
	return nil
}
