package parse

import (
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// wireOption is an option that reaches the wire, by the last part of its name.
type wireOption string

const (
	// These two look like options, but belong to the grammar and have no full name.
	defaultOption  wireOption = "default"
	jsonNameOption wireOption = "json_name"

	packedOption      wireOption = "packed"
	allowAliasOption  wireOption = "allow_alias"
	messageSetOption  wireOption = "message_set_wire_format"
	mapEntryOption    wireOption = "map_entry"
	idempotencyOption wireOption = "idempotency_level"
	featuresOption    wireOption = "features"
	enumJSONOption    wireOption = "json"
)

// optionHomes says where each option is declared. In parentheses, protoc looks a
// standard option up as it does a custom one: (google.protobuf.FieldOptions.packed).
var optionHomes = map[wireOption][]shape.Name{
	packedOption:      {"google.protobuf.FieldOptions"},
	allowAliasOption:  {"google.protobuf.EnumOptions"},
	messageSetOption:  {"google.protobuf.MessageOptions"},
	mapEntryOption:    {"google.protobuf.MessageOptions"},
	idempotencyOption: {"google.protobuf.MethodOptions"},
	enumJSONOption:    {"pb.enumvalue"},
	featuresOption: {
		"google.protobuf.FileOptions",
		"google.protobuf.MessageOptions",
		"google.protobuf.FieldOptions",
		"google.protobuf.OneofOptions",
		"google.protobuf.EnumOptions",
	},
}

// namePart is one step in the name of an option, or a key in its value.
type namePart struct {
	name shape.Name
	// isScoped is set for a name in parentheses or brackets, which is looked up from a scope.
	isScoped bool
	from     shape.Name
}

// cutNamePart splits the first part off an option's name, which has no blanks.
func cutNamePart(name string, pkg shape.Name) (first namePart, rest string) {
	if inside, ok := strings.CutPrefix(name, "("); ok {
		inside, rest, _ = strings.Cut(inside, ")")
		return namePart{name: shape.Name(inside), isScoped: true, from: pkg}, strings.TrimPrefix(rest, ".")
	}
	plain, rest, _ := strings.Cut(name, ".")
	return namePart{name: shape.Name(plain)}, rest
}

// memberOf returns the field or extension of home that the part names, or "".
func (p namePart) memberOf(home shape.Name) string {
	member := p.name.Short()
	if p.isScoped && !slices.Contains(candidates(p.from, p.name), home.Append(member)) {
		return ""
	}
	return member
}

// option returns what the first part of a name stands for. For an option that
// does not reach the wire, that is none of the constants.
func (p namePart) option() wireOption {
	option := wireOption(p.name.Short())
	if !p.isScoped && option != enumJSONOption {
		return option
	}
	isHome := func(home shape.Name) bool { return p.memberOf(home) != "" }
	if p.isScoped && slices.ContainsFunc(optionHomes[option], isHome) {
		return option
	}
	return ""
}
