package compat

import (
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// maxCopied limits how many members one freeze copies into the memories of places.
// Past it, the places that come to hold one type share that type's memory.
const maxCopied = 2_000_000

// addPlaces lets each place remember the type that leaves it, since that type's
// data may still arrive there.
func (c candidates) addPlaces() {
	copied := 0
	shared := map[namePair]bool{}
	for _, at := range c.changedPlaces() {
		message, enum := c.old.Message(at.was.Name), c.old.Enum(at.was.Name)
		memory := c.memory(at.newName, at.pkg)
		c.addRetired(memory, at.oldName, message)
		if c.sameType(at.was, at.is) {
			continue
		}
		if copied > maxCopied {
			types := namePair{at.was.Name, at.is.Name}
			if shared[types] || !defines(c.new, at.is.Name) {
				continue
			}
			shared[types] = true
			pkg, _, _ := describeType(c.new, at.is.Name)
			memory = c.memory(at.is.Name, pkg)
		}
		c.addLive(memory, message, enum)
		c.addRetired(memory, at.was.Name, message)
		copied += len(memory.Fields) + len(memory.Values) + sizeOf(c.new, at.is.Name)
	}
	c.keepUnchangedPlaces()
}

// keepUnchangedPlaces carries over the memory of each place that has not been dealt
// with as a part of a changed rpc or message.
func (c candidates) keepUnchangedPlaces() {
	for name, earlier := range c.old.Retired {
		holder := name.Holder()
		_, wasThere := c.old.TypeAt(name)
		_, isThere := c.new.TypeAt(name)
		hasChanged := c.byName[namePair{holder, holder}] != nil || c.takenOver[holder] || c.hasChangedRPC(holder)
		// A memory that was learned from history may be for a place that is new.
		if isThere && (!hasChanged || !wasThere) {
			c.addRetired(c.memory(name, earlier.Package), name, nil)
		}
	}
}

func (m *matching) hasChangedRPC(name shape.Name) bool {
	_, found := slices.BinarySearch(m.rpcNames, name)
	return found
}

// sizeOf counts the members of a type.
func sizeOf(c *shape.Contract, name shape.Name) int {
	if m := c.Message(name); m != nil {
		return len(m.Fields)
	}
	if e := c.Enum(name); e != nil {
		return len(e.Values)
	}
	return 0
}
