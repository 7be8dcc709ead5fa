package parse

import (
	"slices"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// enumBuilder gathers an enum's values in declaration order, and folds aliases.
type enumBuilder struct {
	enum       *shape.Enum
	allowAlias bool
}

func (b *enumBuilder) add(name string, number int32, jsonName *string, pos shape.Pos) {
	v := shape.Value{Number: number, Name: name, JSONName: name, Pos: pos}
	if jsonName != nil {
		v.JSONName = *jsonName
	}
	b.enum.Values = append(b.enum.Values, v)
}

func (b *enumBuilder) finish(reserved shape.Reserved) (Enum, error) {
	e := Enum{Enum: b.enum}
	e.Reserved = shape.NewReserved(reserved.Numbers, reserved.Names)
	if err := validateEnum(e.Enum); err != nil {
		return e, err
	}
	e.First = e.Values[0].Number
	e.SortValues()
	return e, b.foldAliases()
}

// foldAliases leaves one value for each number. The values must be sorted.
func (b *enumBuilder) foldAliases() error {
	e := b.enum
	folded := e.Values[:1]
	for _, v := range e.Values[1:] {
		switch last := &folded[len(folded)-1]; {
		case v.Number != last.Number:
			folded = append(folded, v)
		case b.allowAlias:
			last.Aliases = append(last.Aliases, v.Name)
		default:
			const format = "duplicate value number %d in %s: %s has it, and so has %s at %s; " +
				"set allow_alias if that is meant"
			return shape.Errorf(v.Pos, format, v.Number, e.Name, v.Name, last.Name, last.Pos)
		}
	}
	for i := range folded {
		slices.Sort(folded[i].Aliases)
	}
	e.Values = folded
	return nil
}
