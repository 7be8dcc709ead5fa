package compat

import "slices"

// Rule names a kind of change. No rule can be switched off.
type Rule string

// The rules, in the order of the catalogue.
const (
	RPCAdded              Rule = "rpc-added"
	RPCRemoved            Rule = "rpc-removed"
	RPCStreamingChanged   Rule = "rpc-streaming-changed"
	RPCTypeChanged        Rule = "rpc-type-changed"
	RPCIdempotencyChanged Rule = "rpc-idempotency-changed"
	RPCUnserved           Rule = "rpc-unserved"
	RPCPathReused         Rule = "rpc-path-reused"

	FieldAdded              Rule = "field-added"
	FieldRemoved            Rule = "field-removed"
	FieldRenumbered         Rule = "field-renumbered"
	FieldRenamed            Rule = "field-renamed"
	FieldReplaced           Rule = "field-replaced"
	FieldJSONNameChanged    Rule = "field-json-name-changed"
	FieldTypeChanged        Rule = "field-type-changed"
	FieldCardinalityChanged Rule = "field-cardinality-changed"
	FieldRequiredChanged    Rule = "field-required-changed"
	FieldPresenceChanged    Rule = "field-presence-changed"
	FieldDefaultChanged     Rule = "field-default-changed"
	FieldEncodingChanged    Rule = "field-encoding-changed"
	FieldUTF8Changed        Rule = "field-utf8-changed"
	OneofChanged            Rule = "oneof-changed"

	ValueAdded          Rule = "enum-value-added"
	ValueRemoved        Rule = "enum-value-removed"
	ValueRenumbered     Rule = "enum-value-renumbered"
	ValueRenamed        Rule = "enum-value-renamed"
	EnumOpennessChanged Rule = "enum-openness-changed"

	NumberReused          Rule = "number-reused"
	NameReused            Rule = "name-reused"
	ReservationAdded      Rule = "reservation-added"
	ReservationDropped    Rule = "reservation-dropped"
	MemoryDropped         Rule = "memory-dropped"
	ExtensionRangeChanged Rule = "extension-range-changed"

	TypeAdded          Rule = "type-added"
	TypeRemoved        Rule = "type-removed"
	TypeRenamed        Rule = "type-renamed"
	TypeOriginChanged  Rule = "type-origin-changed"
	TypeTurnedExternal Rule = "type-turned-external"
	MessageSetChanged  Rule = "message-set-changed"
)

// RuleDoc is a rule's entry in the catalogue. docs/rules.md is held to it.
type RuleDoc struct {
	Rule    Rule
	Summary string
	// Verdicts says in prose which verdict the rule gives when.
	Verdicts string
}

// Catalogue returns every rule.
func Catalogue() []RuleDoc { return slices.Clone(catalogue) }

var catalogue = []RuleDoc{
	{RPCAdded, "An rpc is new.",
		"Safe: no old peer calls it."},
	{RPCRemoved, "An rpc's path is gone.",
		"Breaking: callers get UNIMPLEMENTED. The path holds the package, the service and the method, so renaming any of them removes the rpc."},
	{RPCStreamingChanged, "A request or response gained or lost `stream`.",
		"Breaking: the side that expects one message fails on none or a second, and Connect frames unary and streaming calls differently."},
	{RPCTypeChanged, "An rpc takes or returns another message.",
		"Judged by structure, as for `field-type-changed`. A type that was only renamed is `type-renamed` instead."},
	{RPCIdempotencyChanged, "An rpc's `idempotency_level` changed.",
		"Risky when `NO_SIDE_EFFECTS` comes or goes: a Connect caller that has it may use GET, which a server without it refuses. Otherwise safe."},
	{RPCUnserved, "A client calls an rpc that a server lacks, or that nobody serves.",
		"Breaking: the call gets UNIMPLEMENTED. Only `can-deploy` reports this."},
	{RPCPathReused, "A retired rpc's path is back with another signature.",
		"Breaking if streaming differs, and risky if only the messages do. An rpc that comes back unchanged is `rpc-added`."},

	{FieldAdded, "A field or extension is new.",
		"Safe: old readers skip it. Risky under `strict-json`. Breaking if it is required. An extension is risky in JSON if the other side has its name on another message."},
	{FieldRemoved, "A field or extension is gone.",
		"Safe when it is reserved: its number for binary, its name for JSON. Otherwise risky, as it always is under `strict-json`. Breaking if it was required. For an extension, see also `field-added`."},
	{FieldRenumbered, "A field kept its name under a new number.",
		"Breaking in binary, even if the old number is reserved. JSON carries no numbers."},
	{FieldRenamed, "A field kept its number under a new name.",
		"Safe in binary. Breaking in JSON, or risky if `json_name` keeps the old key, because writers can be set to emit field names."},
	{FieldReplaced, "A field is gone, and a new one has its JSON key.",
		"In binary, a removal and an addition. In JSON they are one field, judged like any other."},
	{FieldJSONNameChanged, "A field's JSON key changed.",
		"Safe in binary. Breaking in JSON, since one side writes a key that the other does not know."},
	{FieldTypeChanged, "A field, or a map's key or value, has another type.",
		"Scalars follow the type tables. Messages and enums are compared by structure, and the change is at least risky if both types existed and still do."},
	{FieldCardinalityChanged, "A field changed among single value, list and map.",
		"Risky in binary, where extra elements are dropped or merged and a zero without presence is no element, and breaking if the list is packed. Breaking in JSON, unless `Struct`, `ListValue` or `Value` gives the same form."},
	{FieldRequiredChanged, "A field gained or lost `required`.",
		"Breaking: the side that requires it refuses a message without it."},
	{FieldPresenceChanged, "A scalar or enum field gained or lost explicit presence.",
		"Risky: a writer without presence leaves out a zero, which a reader with presence takes for not set."},
	{FieldDefaultChanged, "An unset field reads as another value.",
		"Breaking, unless both sides require the field. A closed enum's first value is the default of its fields, so reordering the enum can cause this."},
	{FieldEncodingChanged, "A field's packing or delimited (group) encoding changed.",
		"Packing is safe, since parsers accept both forms. Delimited encoding is breaking in binary. Neither shows in JSON."},
	{FieldUTF8Changed, "A string field started or stopped checking UTF-8.",
		"Risky in binary: the side that checks refuses other text. proto2 does not check and proto3 does."},
	{OneofChanged, "Existing fields joined or left a oneof.",
		"Risky: of two members that a writer sets, a binary reader keeps the last and a JSON reader refuses both. A oneof's name, a new member and a oneof of one do not count."},

	{ValueAdded, "An enum value is new.",
		"Safe; risky under `strict-json`. Breaking where a required field holds the enum: in JSON always, in binary if the enum is closed."},
	{ValueRemoved, "An enum value is gone.",
		"Safe when it is reserved: its number for binary, its name for JSON. Otherwise risky, as it always is under `strict-json`. Required fields make it breaking, as for an added value."},
	{ValueRenumbered, "An enum value kept its name under a new number.",
		"Breaking in binary. Safe in JSON, unless the value was or becomes the one that an absent field reads as. A value that gains or loses its enum's name as a prefix is the same value."},
	{ValueRenamed, "An enum value's name, aliases or JSON string changed.",
		"Safe in binary. Breaking in JSON if either side writes a string that the other does not know; writers use the first name. Dropping a later alias is risky unless it is reserved."},
	{EnumOpennessChanged, "An enum changed between open and closed.",
		"Risky: the closed side does not keep a number that it does not list. proto2 enums are closed and proto3 enums are open."},

	{NumberReused, "A number that meant something else is in use.",
		"Breaking in binary when the number was reserved, retired or held by another element, unless the same element comes back unchanged."},
	{NameReused, "A name or JSON key that meant something else is in use.",
		"Breaking in JSON when it was reserved, retired or held by another element, unless the same element comes back unchanged."},
	{ReservationAdded, "Numbers or names are newly reserved.",
		"Safe."},
	{ReservationDropped, "Numbers or names are no longer reserved.",
		"Risky, for numbers in binary and for names in JSON: nothing in the source stops their reuse."},
	{MemoryDropped, "A retired number, name or rpc is gone from the frozen files.",
		"Risky: its reuse would go unnoticed. Only `check --base` can see this, and it cannot be accepted."},
	{ExtensionRangeChanged, "A message's extension ranges changed.",
		"Growing is safe. Shrinking is risky unless the numbers are reserved, since extensions in other repositories may hold them."},

	{TypeAdded, "A message or enum is new.",
		"Safe. A type that comes with its first user in the package is no finding of its own."},
	{TypeRemoved, "A message or enum that nothing referred to is gone.",
		"Risky for a message, which is then a root: an event or a stored record. Safe for an enum. A type that goes with its last user is no finding of its own."},
	{TypeRenamed, "A message or enum has a new name or package.",
		"Safe: type names are on neither wire. Risky for a root message, and for any message where the sources declare an `Any` field, which carries type names."},
	{TypeOriginChanged, "A type moved between the inputs and their imports, or is now known in full.",
		"Safe."},
	{TypeTurnedExternal, "A type that was frozen in full is now known by name alone.",
		"Risky: its changes would go unchecked."},
	{MessageSetChanged, "A message gained or lost `message_set_wire_format`.",
		"Breaking in binary: its extensions are framed differently."},
}
