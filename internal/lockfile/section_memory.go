package lockfile

import (
	"github.com/wirefreeze/wirefreeze/internal/shape"
)

// This file reads the lines that remember what is gone.

func (s *section) addRetiredRPC(l *line) {
	r := l.rpc()
	r.Stale = l.take("stale")
	s.retiredRPCs = append(s.retiredRPCs, r)
}

func (s *section) addDeletedType(l *line, isEnum bool) {
	name := l.declared()
	deleted := shape.DeletedType{IsEnum: isEnum, WasRoot: l.take("root")}
	deleted.Closed = isEnum && l.take("closed")
	s.deletedTypes = append(s.deletedTypes, member[shape.DeletedType]{name, deleted})
}

func (s *section) addRetiredField(l *line) {
	owner := l.typeOrPlace()
	f := shape.RetiredField{Field: l.field()}
	if !f.IsExtension() {
		l.requireMemoryInPackage(owner)
	}
	if l.take("oneof=") {
		f.Oneof = l.number()
	}
	f.Stale = l.take("stale")
	f.Except = l.except(f.Number)
	s.retiredFields = append(s.retiredFields, member[shape.RetiredField]{owner, f})
}

func (s *section) addRetiredValue(l *line) {
	owner := l.typeOrPlace()
	l.requireMemoryInPackage(owner)
	v := shape.RetiredValue{Value: l.value()}
	v.Except = l.except(v.Number)
	s.retiredValues = append(s.retiredValues, member[shape.RetiredValue]{owner, v})
}

// typeOrPlace is ref for the owner of a memory.
func (l *line) typeOrPlace() shape.Name {
	word := shape.Name(l.word())
	if word.IsPlace() && !word.IsValidPlace() {
		l.expected("a place, such as Order@2 or Shop.Get@response", string(word))
	}
	return word.WithHolder(l.resolve(string(word.Holder())))
}

// requireMemoryInPackage lets a place be anywhere, since it may be that of an extension.
func (l *line) requireMemoryInPackage(owner shape.Name) {
	if !owner.IsPlace() {
		l.requireInPackage(owner)
	}
}
