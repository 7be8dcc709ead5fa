package parse

import (
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

func (l *linker) linkExtensions(u *unit) {
	for _, x := range u.Extensions {
		name := x.Field.FullName("")
		if s := l.view(u).resolve(name.Parent(), x.Extendee); s != nil && definesOptions(s.name) {
			continue
		}
		x.Extendee = l.resolveMessage(u, name.Parent(), x.Extendee, x.Field.Pos)
		l.linkField(u, name.Parent(), &x.Field)
		if first, ok := l.extensions[name]; !ok {
			l.extensions[name] = x
			l.extensionOrder = append(l.extensionOrder, name)
		} else if first.Extendee != x.Extendee || !first.Field.SameShape(&x.Field) {
			l.conflict(name, x.Field.Pos, first.Field.Pos)
		}
	}
}

// definesOptions reports whether extending the message defines an option or a
// feature, which compilers read and peers do not.
func definesOptions(extendee shape.Name) bool {
	return extendee.Parent() == shape.WellKnownPackage &&
		(strings.HasSuffix(string(extendee), "Options") || extendee.Short() == "FeatureSet")
}

// attachExtensions adds each extension to the fields of the message that it extends.
func (l *linker) attachExtensions() {
	var extended []*shape.Message
	seen := map[shape.Name]bool{}
	for _, name := range l.extensionOrder {
		x := l.extensions[name]
		m := l.contract.Messages[x.Extendee]
		if m == nil {
			m = &shape.Message{Name: x.Extendee, Origin: shape.External, Pos: x.Field.Pos}
			l.contract.Messages[m.Name] = m
		}
		switch {
		case !allowsExtension(m, x.Field.Number):
			const format = "extension %s has number %d, which is in no extension range of %s"
			l.fail(x.Field.Pos, format, name, x.Field.Number, m.Name)
		case x.Field.Cardinality == shape.Map || x.Field.Cardinality == shape.Required:
			l.fail(x.Field.Pos, "extension %s cannot be a map or required", name)
		}
		m.Fields = append(m.Fields, x.Field)
		if !seen[m.Name] {
			seen[m.Name] = true
			extended = append(extended, m)
		}
	}
	for _, m := range extended {
		m.SortFields()
		for i := 1; i < len(m.Fields); i++ {
			if m.Fields[i].Number == m.Fields[i-1].Number {
				l.errs = append(l.errs, duplicateNumber(m.Name, &m.Fields[i], &m.Fields[i-1]))
			}
		}
	}
}

func allowsExtension(m *shape.Message, number int32) bool {
	if number < 1 || m.Reserved.Numbers.Contains(number) {
		return false
	}
	rangesUnknown := m.Origin == shape.External && !shape.IsWellKnown(m.Name)
	return rangesUnknown || m.ExtensionRanges.Contains(number)
}
