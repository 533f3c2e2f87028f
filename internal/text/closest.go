package text

import "strings"

// Closest returns the known word that word is most likely a misspelling of, or "".
func Closest(word string, known []string) string {
	best, least := "", len(word)/3+2
	for _, name := range known {
		if len(word) > 2*len(name) {
			continue
		}
		if d := Distance(strings.ToLower(word), strings.ToLower(name)); d < least {
			best, least = name, d
		}
	}
	return best
}

// Suggest returns a question that offers the closest known word, or else the given advice.
func Suggest(word string, known []string, otherwise string) string {
	if closest := Closest(word, known); closest != "" {
		return "Did you mean " + closest + "?"
	}
	return otherwise
}

// Distance counts the edits between two words.
func Distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal, row[j+1] = row[j+1], min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
