package snapshot

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ekskit/ekskit/internal/assembly"
	"github.com/ekskit/ekskit/internal/text"
)

// Each test and stack has two spellings on disk: the plain one, and a hashed one for when the plain one is not
// portable or differs from a neighbour only in case. Users have committed both, so neither may change.

const (
	maxNameRunes = 80
	maxNameBytes = 255 // of most file systems
	maxStemBytes = 200 // leaves room for a hash and the suffix
)

var (
	notPlain = regexp.MustCompile(`[^\p{L}\p{N}_-]`)
	// A module zip takes no digits but ASCII's. The ranges are letters that macOS takes for other letters.
	notPortable = regexp.MustCompile(`[^\p{L}0-9_-]|[\x{1100}-\x{11FF}\x{F900}-\x{FAFF}\x{2F800}-\x{2FA1F}]`)
	// Windows reserves its devices with any extension, and a module zip leaves out what is below vendor.
	reserved = regexp.MustCompile(`^(?i:con|prn|aux|nul|com\d|lpt\d)(\.|$)|^vendor$`)
)

func plainName(name string) string {
	if safe := text.Cut(notPlain.ReplaceAllString(name, "_"), maxNameRunes); safe != name {
		return safe + "-" + text.Hash(name)
	}
	return name
}

func hashedName(name string) string {
	stem := text.Cut(notPortable.ReplaceAllString(name, "_"), maxNameRunes)
	for len(stem) > maxStemBytes {
		_, size := utf8.DecodeLastRuneInString(stem)
		stem = stem[:len(stem)-size]
	}
	return stem + "-" + text.Hash(name)
}

// isPortable reports whether every file system and a module zip take a plain name.
func isPortable(name string) bool {
	return len(name) <= maxNameBytes && !reserved.MatchString(name) && !notPortable.MatchString(strings.ReplaceAll(name, ".", ""))
}

// yields reports whether a neighbour differs from name only in case, and is the one that keeps its plain spelling.
func yields(name string, neighbours []string) bool {
	return slices.ContainsFunc(neighbours, func(other string) bool { return other > name && strings.EqualFold(other, name) })
}

func plainFileName(stack string) string {
	names := strings.Split(stack, "/")
	for i, name := range names {
		names[i] = plainName(name)
	}
	return strings.Join(names, ".") + assembly.Suffix
}

func hashedFileName(stack string) string { return hashedName(stack) + assembly.Suffix }

func spellsStack(file, stack string) bool {
	return file == plainFileName(stack) || file == hashedFileName(stack)
}

// fileNames returns the name to write for each stack of an app, by its path.
func fileNames(stacks []assembly.Stack) map[string]string {
	var plain []string
	for _, stack := range stacks {
		plain = append(plain, plainFileName(stack.Path))
	}
	names := map[string]string{}
	for i, stack := range stacks {
		names[stack.Path] = plain[i]
		if !isPortable(plain[i]) || yields(plain[i], plain) {
			names[stack.Path] = hashedFileName(stack.Path)
		}
	}
	return names
}

func spellsLevel(folder, level string) bool {
	return folder == plainName(level) || folder == hashedName(level)
}

// folderName returns the name to write for one level of a test's name. No test knows the names of the others, so
// it goes by the folders that exist.
func folderName(level string, existing []string) string {
	plain, hashed := plainName(level), hashedName(level)
	taken := !slices.Contains(existing, plain) && slices.ContainsFunc(existing, func(other string) bool { return strings.EqualFold(other, plain) })
	if !isPortable(plain) || taken || yields(plain, existing) || slices.Contains(existing, hashed) {
		return hashed
	}
	return plain
}
