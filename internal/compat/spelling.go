package compat

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// This file spells what identity.go does not. As there,
// the stable spellings go into IDs. They must never change, so they use none of
// the String methods that reports show.

func spellPayload(kind PayloadKind, p shape.Payload) Spelling {
	if kind == Request {
		return Verbatim("request " + string(p.Message))
	}
	return Verbatim("response " + string(p.Message))
}

// showField spells a field as its source does. In a oneof, that is without "optional".
func showField(f *shape.Field) string {
	if f.IsInOneof() {
		return "oneof { " + strings.TrimPrefix(f.String(), "optional ") + " }"
	}
	return f.String()
}

// spellWithSuccessor spells the new field of a match, and then any that takes over its name.
func spellWithSuccessor(m fieldMatch) Spelling {
	spelling := SpellField(m.new)
	if m.successor != nil {
		successor := SpellField(m.successor)
		spelling.Stable += "; " + successor.Stable
		spelling.Shown += "; " + successor.Shown
	}
	return spelling
}

func spellExternal(name shape.Name) Spelling { return Verbatim("external " + string(name)) }

func spellOrigin(origin shape.Origin) Spelling {
	switch origin {
	case shape.Own:
		return Verbatim("declared in the inputs")
	case shape.Imported:
		return Verbatim("imported")
	default:
		return Verbatim("known by name alone")
	}
}

func spellOpenness(e *shape.Enum) Spelling {
	if e.Closed {
		return Verbatim("closed")
	}
	return Verbatim("open")
}

func spellMessageSet(m *shape.Message) Spelling {
	return Verbatim("message_set_wire_format = " + strconv.FormatBool(m.MessageSet))
}

// spellSharedDefault spells the default of f, which the named fields share.
func spellSharedDefault(c *shape.Contract, f *shape.Field, fields []string) Spelling {
	value := strconv.Itoa(int(f.DefaultNumber()))
	if v := defaultValue(c, f); v != nil {
		value = v.Name
	}
	return Verbatim("default " + value + " for " + strings.Join(fields, ", "))
}

func spellExtensionRanges(ranges shape.Ranges) Spelling {
	if len(ranges) == 0 {
		return Spelling{}
	}
	return Verbatim("extensions " + stableRanges(ranges) + ";")
}

func spellReserved(r shape.Reserved) Spelling {
	var statements []string
	if len(r.Numbers) > 0 {
		statements = append(statements, "reserved "+stableRanges(r.Numbers)+";")
	}
	if len(r.Names) > 0 {
		statements = append(statements, "reserved "+strings.Join(quoteAll(r.Names), ", ")+";")
	}
	return Verbatim(strings.Join(statements, " "))
}

func stableRanges(ranges shape.Ranges) string {
	parts := make([]string, len(ranges))
	for i, r := range ranges {
		if r.Low == r.High {
			parts[i] = strconv.Itoa(int(r.Low))
		} else {
			parts[i] = fmt.Sprintf("%d to %d", r.Low, r.High)
		}
	}
	return strings.Join(parts, ", ")
}

func quoteAll(names []string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return quoted
}

// spellOneofs returns, for example, "oneof { card iban } note".
func spellOneofs(cluster []fieldMatch, side func(fieldMatch) *shape.Field) Spelling {
	groups := map[int32][]string{}
	var order []int32
	for _, m := range cluster {
		f := side(m)
		if groups[oneofOf(f)] == nil {
			order = append(order, oneofOf(f))
		}
		groups[oneofOf(f)] = append(groups[oneofOf(f)], f.Name)
	}
	var words []string
	for _, id := range order {
		if names := groups[id]; len(names) == 1 {
			words = append(words, names[0])
		} else {
			words = append(words, "oneof { "+strings.Join(names, " ")+" }")
		}
	}
	return Verbatim(strings.Join(words, " "))
}

func spellType(c *shape.Contract, name shape.Name) Spelling {
	if c.Message(name) != nil {
		return Verbatim("message " + string(name))
	}
	return Verbatim("enum " + string(name))
}
