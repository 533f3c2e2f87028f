package pins

import (
	"fmt"
	"slices"
	"strings"
)

var effects = map[User]string{
	ForNodegroup:   "rolls the nodes of",
	ForSelfManaged: "rolls the self-managed nodes of",
	ForKarpenter:   "has Karpenter roll the nodes of",
	ForAddon:       "restarts the pods of",
}

// String lists the changes with what they roll or restart, then the notes and the unused pins. It is "" without any.
func (u *Update) String() string {
	var out strings.Builder
	var heading Key
	for _, o := range u.Outcomes {
		if !o.Changes() && len(o.Notes) == 0 {
			continue
		}
		if next := (Key{Cluster: o.Cluster, Kubernetes: o.Kubernetes}); next != heading {
			heading = next
			fmt.Fprintf(&out, "%s, Kubernetes %s\n", o.Cluster, o.Kubernetes)
		}
		fmt.Fprintf(&out, "  %s: %s\n", o.Name, o.transition())
		for _, line := range slices.Concat(o.effects(), o.Notes) {
			fmt.Fprintf(&out, "    %s\n", line)
		}
	}
	switch {
	case len(u.Unused) == 0:
	case u.Pruned:
		out.WriteString("-prune deletes these, because this app does not use them:\n")
	default:
		out.WriteString("Kept, although this app does not use them. If no other app does, -prune deletes them:\n")
	}
	for _, key := range u.Unused {
		fmt.Fprintf(&out, "  %s, Kubernetes %s, %s: %s\n", key.Cluster, key.Kubernetes, key.Name, u.File.Pins[key])
	}
	return out.String()
}

func (o Outcome) transition() string {
	if !o.Changes() {
		return "stays at " + o.New
	}
	old := o.Old
	if old == "" {
		old = "not pinned"
	} else if o.OldKey != o.Key {
		old += " (for " + o.OldKey.Kubernetes.String() + ")"
	}
	if len(o.Running) > 0 && !slices.Equal(o.Running, []string{o.Old}) {
		old += " (runs " + strings.Join(o.Running, " and ") + ")"
	}
	return old + " -> " + o.New
}

func (o Outcome) effects() (lines []string) {
	if !o.Changes() {
		return nil
	}
	for _, use := range o.Uses {
		line := effects[use.User] + " " + use.Path
		switch {
		case o.Kind == Addon && slices.Equal(o.Running, []string{o.New}):
			line = "keeps the live version of " + use.Path
		case o.Kind == Addon && len(o.Running) == 0 && o.Old == o.New:
			line = "keeps the version of " + use.Path
		}
		if !use.Selected {
			line += ", whose stack you did not select but shares this pin"
		}
		lines = append(lines, line)
	}
	return lines
}
