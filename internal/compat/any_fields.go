package compat

import (
	"fmt"
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// anyFields are the fields and rpcs of a contract's own sources whose type is Any.
type anyFields struct {
	// names are full names, in order.
	names []shape.Name
	// beside has, for a type, the first Any in that type or in a message that holds it.
	beside map[shape.Name]shape.Name
}

func findAnyFields(c *shape.Contract) *anyFields {
	found := &anyFields{beside: map[shape.Name]shape.Name{}}
	for _, m := range c.Messages {
		var inMessage []shape.Name
		for i := range m.Fields {
			if f := &m.Fields[i]; f.Type.Name == shape.Any && (m.Origin == shape.Own || f.IsExtension()) {
				inMessage = append(inMessage, f.FullName(m.Name))
			}
		}
		if len(inMessage) == 0 {
			continue
		}
		found.names = append(found.names, inMessage...)
		found.noteBeside(m.Name, inMessage[0])
		for i := range m.Fields {
			found.noteBeside(m.Fields[i].Type.Name, inMessage[0])
		}
	}
	for name, r := range c.RPCs {
		if r.Request.Message == shape.Any || r.Response.Message == shape.Any {
			found.names = append(found.names, name)
		}
	}
	slices.Sort(found.names)
	return found
}

func (a *anyFields) noteBeside(typeName, field shape.Name) {
	if first, seen := a.beside[typeName]; !seen || field < first {
		a.beside[typeName] = field
	}
}

// describeNear returns a sentence that names the Any nearest to a type, and counts
// the others. There must be at least one.
func (a *anyFields) describeNear(typeName shape.Name) string {
	nearest := a.nearest(typeName)
	if others := len(a.names) - 1; others > 0 {
		return fmt.Sprintf("The sources declare an Any at %s, and %d more elsewhere.", nearest, others)
	}
	return fmt.Sprintf("The sources declare an Any at %s.", nearest)
}

// nearest prefers an Any beside the type, and then the one whose name starts most
// like the type's, which is one of its two neighbours in the order of names.
func (a *anyFields) nearest(typeName shape.Name) shape.Name {
	if field, found := a.beside[typeName]; found {
		return field
	}
	i, _ := slices.BinarySearch(a.names, typeName)
	before := a.names[max(i-1, 0)]
	after := a.names[min(i, len(a.names)-1)]
	if sharedStart(after, typeName) > sharedStart(before, typeName) {
		return after
	}
	return before
}

// sharedStart returns the length of the text that both names start with.
func sharedStart(a, b shape.Name) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
