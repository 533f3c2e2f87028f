package pins

import (
	"regexp"
	"slices"
	"strconv"
)

var digits = regexp.MustCompile(`\d+`)

// numbers returns those in a version: 1, 2, 3 and 10 for v1.2.3-eksbuild.10.
func numbers(version string) (all []int) {
	for _, run := range digits.FindAllString(version, -1) {
		number, _ := strconv.Atoi(run) // one too large becomes the largest
		all = append(all, number)
	}
	return all
}

// compareVersions orders add-on versions, and the releases that Karpenter spells.
func compareVersions(a, b string) int { return slices.Compare(numbers(a), numbers(b)) }

// compareMinors orders add-on versions by their major and minor alone, with some minors added to b.
func compareMinors(a, b string, ahead int) int {
	other := numbers(b)
	return slices.Compare(numbers(a)[:2], []int{other[0], other[1] + ahead})
}
