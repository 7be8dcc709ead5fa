package compat

// GroupKind names a kind of edit that causes several findings.
type GroupKind string

// The kinds of group, in the order of GroupCatalogue.
const (
	FieldInserted  GroupKind = "field-inserted"
	FieldDeleted   GroupKind = "field-deleted"
	ValueInserted  GroupKind = "enum-value-inserted"
	ValueDeleted   GroupKind = "enum-value-deleted"
	ServiceRemoved GroupKind = "service-removed"
	ServiceRenamed GroupKind = "service-renamed"
	PackageRenamed GroupKind = "package-renamed"
	TypeWrapped    GroupKind = "type-wrapped"
	FieldsMoved    GroupKind = "fields-moved"
)

// GroupDoc explains a kind of group.
type GroupDoc struct {
	Kind GroupKind
	// Summary names the edit, and Members says which findings the group has.
	Summary, Members string
}

// GroupCatalogue explains every kind of group.
func GroupCatalogue() []GroupDoc {
	return []GroupDoc{
		{
			FieldInserted, "A new field pushed those below it to higher numbers.",
			"The group has the new field, and each field of that message that only moved or was restyled.",
		},
		{
			FieldDeleted, "A field is gone, and those below it moved up to close the gap.",
			"The group has the removed field, and each field of that message that only moved or was restyled.",
		},
		{
			ValueInserted, "A new enum value pushed those below it to higher numbers.",
			"The group has the new value, and each value of that enum that only moved or was restyled.",
		},
		{
			ValueDeleted, "An enum value is gone, and those below it moved up to close the gap.",
			"The group has the removed value, and each value of that enum that only moved or was restyled.",
		},
		{
			ServiceRemoved, "Every rpc of a service is gone.",
			"The group has each removed rpc.",
		},
		{
			ServiceRenamed, "A service is gone, and one new service has the same rpcs.",
			"The group has each removed rpc, and each added one.",
		},
		{
			PackageRenamed, "A package is gone, and a new one has most of its names.",
			"The group has the rpcs, types and extensions that only changed their package.",
		},
		{
			TypeWrapped, "Fields or rpcs that had one type now have a new message that holds it.",
			"The group has each such field, request and response.",
		},
		{
			FieldsMoved, "Fields went into one sub-message, or came out of one.",
			"The group has each field that moved.",
		},
	}
}
