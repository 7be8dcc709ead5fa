package compat

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// matchUnreferenced finds the renames that no field or rpc leads to: of root
// messages, and of types nested in a renamed message. It pairs only where the
// evidence fits one old and one new type, strongest evidence first.
func (m *matching) matchUnreferenced(ctx context.Context) {
	m.matchNested(ctx)
	for _, evidence := range []func(*shape.Message) string{nameAndLayout, layout, fieldNames, nameAndFirstField} {
		m.matchRoots(ctx, evidence)
		m.matchNested(ctx)
	}
}

func nameAndLayout(m *shape.Message) string { return m.Name.Short() + " " + layout(m) }

func nameAndFirstField(m *shape.Message) string {
	if len(m.Fields) == 0 {
		return ""
	}
	return m.Name.Short() + " " + m.Fields[0].Name
}

func layout(m *shape.Message) string {
	var b strings.Builder
	for _, f := range m.Fields {
		fmt.Fprintln(&b, f.Number, f.Name, f.Type.Kind)
	}
	return b.String()
}

// fieldNames is no evidence with one field: too many messages are just an id.
func fieldNames(m *shape.Message) string {
	if len(m.Fields) < 2 {
		return ""
	}
	names := make([]string, len(m.Fields))
	for i, f := range m.Fields {
		names[i] = f.Name
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// matchRoots pairs a gone root and an added message if they alone have the same
// evidence. Empty evidence pairs nothing.
func (m *matching) matchRoots(ctx context.Context, evidence func(*shape.Message) string) {
	olds, news := map[string][]shape.Name{}, map[string][]shape.Name{}
	var keys []string
	for _, name := range m.gone {
		was := m.old.Message(name)
		if was == nil || was.Origin != shape.Own || m.renamedTo[name] != nil || !m.oldGraph.isRoot(name) {
			continue
		}
		if key := evidence(was); key != "" {
			olds[key] = append(olds[key], name)
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return
	}
	for _, name := range m.added {
		if is := m.new.Message(name); is != nil && is.Origin == shape.Own && m.renamedFrom[name] == nil {
			key := evidence(is)
			news[key] = append(news[key], name)
		}
	}
	for _, key := range keys {
		if len(olds[key]) == 1 && len(news[key]) == 1 {
			m.pairAsRename(ctx, shape.MessageKind, olds[key][0], news[key][0])
		}
	}
}

// matchNested pairs the types that kept their short name inside a renamed message.
func (m *matching) matchNested(ctx context.Context) {
	for _, name := range m.gone { // A parent sorts before its children.
		parent := m.renamedTo[name.Parent()]
		if parent == nil {
			continue
		}
		kind := shape.MessageKind
		if m.old.Enums[name] != nil {
			kind = shape.EnumKind
		}
		if twin := parent.newName.Append(name.Short()); !defines(m.old, twin) {
			m.pairAsRename(ctx, kind, name, twin)
		}
	}
}

// pairAsRename pairs two types, if only one side has each and neither is part of a rename yet.
func (m *matching) pairAsRename(ctx context.Context, kind shape.Kind, was, is shape.Name) {
	if m.renamedTo[was] == nil && m.renamedFrom[is] == nil && !defines(m.new, was) && !defines(m.old, is) {
		m.pairTypes(shape.Type{Kind: kind, Name: was}, shape.Type{Kind: kind, Name: is})
		m.explore(ctx)
	}
}
