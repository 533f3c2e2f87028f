package assembly

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ekskit/ekskit/internal/check"
	"github.com/ekskit/ekskit/internal/values"
)

// Align removes the differences between two sides that come only from how their loose templates were obtained.
func Align(before, after []Stack) {
	all := slices.Concat(before, after)
	if !slices.ContainsFunc(all, func(s Stack) bool { return s.Format == 0 }) {
		return
	}
	found, lossy := looseAssets(all), map[string]bool{}
	for side, stacks := range [][]Stack{before, after} {
		for i, stack := range stacks {
			if stack.Format != 0 {
				continue
			}
			stacks[i].Template = Object(found.masked(stack.Template))
			// With --query TemplateBody, a download of what is deployed looks like any other template.
			if side == 0 || stack.downloaded {
				eachText(stacks[i].Template, "", func(s string) {
					if strings.Contains(s, "?") {
						lossy[s] = true
					}
				})
			}
		}
	}
	if len(lossy) > 0 {
		for _, stack := range slices.Concat(before, after) {
			degrade(stack.Template, lossy)
		}
	}
}

// How CDK names an asset: as a file in its bucket, or as the tag of an image in its repository.
var assetName = regexp.MustCompile(`(?:^|/)([0-9a-f]{64})\.\w|container-assets-[^\s"]{0,100}:([0-9a-f]{64})`)

// looseAssets stands in for the asset manifest that loose templates lack. Where templates that had one are at hand,
// they decide, and then a hash's place in a template of CDK's does. Among loose templates alone, every hash stays.
func looseAssets(stacks []Stack) assets {
	if !slices.ContainsFunc(stacks, func(s Stack) bool { return s.Format != 0 }) {
		return nil
	}
	kept, maskedTexts := map[string]bool{}, map[string]bool{}
	for _, stack := range stacks {
		if stack.Format == 0 {
			continue
		}
		eachText(stack.Template, neverMasked, func(s string) {
			for _, hash := range assetHash.FindAllString(s, -1) {
				kept[hash] = true
			}
			if strings.Contains(s, maskedHash) {
				maskedTexts[asDownloaded(s)] = true
			}
		})
	}
	found := assets{}
	add := func(hash string) {
		if !kept[hash] {
			found[hash] = ""
		}
	}
	hide := func(hash string) string {
		if kept[hash] {
			return hash
		}
		return maskedHash
	}
	for _, stack := range stacks {
		if stack.Format != 0 {
			continue
		}
		eachText(stack.Template, neverMasked, func(s string) {
			if !assetHash.MatchString(s) {
				return
			}
			if maskedTexts[asDownloaded(assetHash.ReplaceAllStringFunc(s, hide))] {
				for _, hash := range assetHash.FindAllString(s, -1) {
					add(hash)
				}
			} else if stack.byCDK {
				for _, match := range assetName.FindAllStringSubmatch(s, -1) {
					add(match[1] + match[2])
				}
			}
		})
	}
	return found
}

// eachText visits the keys and strings of a tree, except those under the key skip.
func eachText(node any, skip string, visit func(string)) {
	switch value := node.(type) {
	case string:
		visit(value)
	case []any:
		for _, element := range value {
			eachText(element, skip, visit)
		}
	case values.Tree:
		for key, element := range value {
			if visit(key); key != skip || skip == "" {
				eachText(element, skip, visit)
			}
		}
	}
}

// asDownloaded returns a text as GetTemplate is reported to: with a question mark for each character beyond ASCII.
func asDownloaded(s string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '?'
		}
		return r
	}, s)
}

// degrade gives question marks to each text that a download holds with them. Other texts keep their characters.
func degrade(node any, lossy map[string]bool) any {
	switch value := node.(type) {
	case string:
		if degraded := asDownloaded(value); lossy[degraded] {
			return degraded
		}
	case []any:
		for i := range value {
			value[i] = degrade(value[i], lossy)
		}
	case values.Tree:
		for _, key := range check.SortedKeys(value) { // two keys may become one, and the same must win each time
			value[key] = degrade(value[key], lossy)
			if degraded := asDownloaded(key); degraded != key && lossy[degraded] {
				value[degraded] = value[key]
				delete(value, key)
			}
		}
	}
	return node
}
