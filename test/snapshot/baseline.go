package snapshot

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ekskit/ekskit/internal/assembly"
)

// baseline is what a test has saved, under any spelling of its name.
type baseline struct {
	test                    string
	home                    folder
	intact, damaged, copies []file
}

func readBaseline(test string) (baseline, error) {
	home, folders, err := foldersOf(test)
	if err != nil {
		return baseline{}, err
	}
	saved := baseline{test: test, home: home}
	for _, dir := range folders {
		files, err := dir.files()
		if err != nil {
			return baseline{}, err
		}
		for _, f := range files {
			switch twin, isTwice := saved.fileOf(f.stack.Path); {
			case f.damage != nil:
				saved.damaged = append(saved.damaged, f)
			case f.isRenamed():
				saved.copies = append(saved.copies, f)
			case isTwice:
				return baseline{}, fmt.Errorf("%s and %s are both snapshots of the stack %s. Delete the one that is out of date", twin.path, f.path, f.stack.Path)
			default:
				saved.intact = append(saved.intact, f)
			}
		}
	}
	return saved, nil
}

func (b baseline) fileOf(stack string) (file, bool) {
	if i := slices.IndexFunc(b.intact, func(f file) bool { return f.stack.Path == stack }); i >= 0 {
		return b.intact[i], true
	}
	return file{}, false
}

// folder is where the files are now, which is not home until an update has moved them.
func (b baseline) folder() folder {
	if files := slices.Concat(b.intact, b.damaged); len(files) > 0 {
		return files[0].folder()
	}
	return b.home
}

// stacks returns what to compare current with. A stack whose file is damaged counts as unchanged, so that the
// references of the others still lead somewhere.
func (b baseline) stacks(current []assembly.Stack) []assembly.Stack {
	stacks := stacksOf(b.intact)
	for _, stack := range current {
		_, isIntact := b.fileOf(stack.Path)
		if !isIntact && slices.ContainsFunc(b.damaged, func(f file) bool { return spellsStack(f.name(), stack.Path) }) {
			stacks = append(stacks, stack)
		}
	}
	slices.SortFunc(stacks, func(a, b assembly.Stack) int { return strings.Compare(a.Path, b.Path) })
	return stacks
}

func stacksOf(files []file) (stacks []assembly.Stack) {
	for _, f := range files {
		stacks = append(stacks, f.stack)
	}
	return stacks
}

func (b baseline) copiesError() error {
	var errs []error
	for _, f := range b.copies {
		errs = append(errs, fmt.Errorf("%s is a copy of the snapshot of the stack %s. Delete it or move it away", f.path, f.stack.Path))
	}
	return errors.Join(errs...)
}

func (b baseline) damageError() error {
	var errs []error
	for _, f := range b.damaged {
		errs = append(errs, f.damage)
	}
	if errs == nil {
		return nil
	}
	return fmt.Errorf("%w\nA damaged snapshot may hide hazards, so an update leaves its folder as it is. Restore the file from the branch that is "+
		"deployed (git checkout <branch> -- <file>), or delete it to do without its hazards. Then update", errors.Join(errs...))
}
