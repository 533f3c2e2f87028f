package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
)

// jsonFormat rises only when a field is removed or changes its meaning.
const jsonFormat = 1

type jsonReport struct {
	Format        int           `json:"format"`
	Findings      []jsonFinding `json:"findings"`
	UnusedAccepts []string      `json:"unusedAccepts"`
	Counts        jsonCounts    `json:"counts"`
}

type jsonFinding struct {
	ID       string `json:"id"`
	Severity string `json:"severity"`
	Stack    string `json:"stack"`
	Resource string `json:"resource"`
	Cause    string `json:"cause"`
	Steps    string `json:"steps"`
	AtStake  string `json:"atStake"`
	Accepted bool   `json:"accepted"`
	Blocking bool   `json:"blocking"`
}

type jsonCounts struct {
	Findings int `json:"findings"`
	Blocking int `json:"blocking"`
	Accepted int `json:"accepted"`
}

func (r report) json() string {
	document := jsonReport{jsonFormat, []jsonFinding{}, append([]string{}, r.unused...), jsonCounts{len(r.entries), r.blocking, r.accepted}}
	for _, e := range r.entries {
		document.Findings = append(document.Findings, jsonFinding{
			e.ID, strings.ReplaceAll(strings.ToLower(e.Severity.String()), " ", "-"), e.Stack, e.Resource, e.Cause, e.Steps, string(e.AtStake), e.accepted, e.blocking,
		})
	}
	var encoded, out strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(document) // it holds only text, numbers and booleans
	// JSON gets printed to logs too. These escapes leave its values as they are.
	for _, character := range withoutLogCommands(encoded.String()) {
		if character == '\n' || !isHidden(character) {
			out.WriteRune(character)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, character) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
