package cfn

// Index finds, among things of one name, the one that a stack means: in its environment, and closest in path.
// Stages often repeat a name in accounts that the templates do not state. The zero Index is empty.
type Index[T any] struct {
	inFolder map[nameIn][]owned[T]
	taken    map[nameInEnvironment]bool
}

type (
	nameIn            struct{ name, folder string }
	nameInEnvironment struct {
		nameIn
		account, region, realm string
	}
	owned[T any] struct {
		owner *Stack
		item  T
	}
)

// Add records an item. Of those that are equally near to a reader, the first counts.
func (x *Index[T]) Add(name string, owner *Stack, item T) {
	if x.taken == nil {
		x.inFolder, x.taken = map[nameIn][]owned[T]{}, map[nameInEnvironment]bool{}
	}
	for _, folder := range owner.folders {
		if key := (nameInEnvironment{nameIn{name, folder}, owner.Account, owner.Region, owner.Realm}); !x.taken[key] {
			x.taken[key], x.inFolder[key.nameIn] = true, append(x.inFolder[key.nameIn], owned[T]{owner, item})
		}
	}
}

// Nearest returns the item that a stack means by a name, or the zero T. The stack may be of another App.
func (x *Index[T]) Nearest(reader *Stack, name string) (none T) {
	for _, folder := range reader.folders {
		for _, candidate := range x.inFolder[nameIn{name, folder}] {
			if reader.MayReach(candidate.owner) {
				return candidate.item
			}
		}
	}
	return none
}
