package shape

import "strings"

// WellKnownPackage holds protobuf's own types.
const WellKnownPackage Name = "google.protobuf"

// The well-known types that are not wrappers.
const (
	Any       = WellKnownPackage + ".Any"
	Duration  = WellKnownPackage + ".Duration"
	Empty     = WellKnownPackage + ".Empty"
	FieldMask = WellKnownPackage + ".FieldMask"
	JSONValue = WellKnownPackage + ".Value"
	ListValue = WellKnownPackage + ".ListValue"
	NullValue = WellKnownPackage + ".NullValue"
	Struct    = WellKnownPackage + ".Struct"
	Timestamp = WellKnownPackage + ".Timestamp"
)

// IsWellKnown reports whether name is one of the types whose shape every
// runtime has built in. They can never change, so no contract stores them.
// The rest of google.protobuf, such as descriptor.proto, is an ordinary import.
func IsWellKnown(name Name) bool { return name == NullValue || wellKnownMessage(name) != nil }

// wellKnownMessage is called for every name, so it checks the prefix before it pays for a map lookup.
func wellKnownMessage(name Name) *Message {
	if !strings.HasPrefix(string(name), string(WellKnownPackage)) {
		return nil
	}
	return wellKnownMessages[name]
}

// Wrapped returns the scalar inside a wrapper such as Int32Value.
func Wrapped(name Name) (Kind, bool) {
	kind, ok := wrappers[name]
	return kind, ok
}

var wrappers = map[Name]Kind{
	WellKnownPackage + ".DoubleValue": Double,
	WellKnownPackage + ".FloatValue":  Float,
	WellKnownPackage + ".Int64Value":  Int64,
	WellKnownPackage + ".UInt64Value": Uint64,
	WellKnownPackage + ".Int32Value":  Int32,
	WellKnownPackage + ".UInt32Value": Uint32,
	WellKnownPackage + ".BoolValue":   Bool,
	WellKnownPackage + ".StringValue": String,
	WellKnownPackage + ".BytesValue":  Bytes,
}

var nullValue = &Enum{
	Name: NullValue, Package: WellKnownPackage, Origin: Imported,
	Values: []Value{{Name: "NULL_VALUE", JSONName: "NULL_VALUE"}},
}

var wellKnownMessages = func() map[Name]*Message {
	member := func(name string, t Type) Field { return Field{Name: name, Type: t, Cardinality: Optional, Oneof: 1} }
	secondsAndNanos := func() []Field {
		return []Field{{Name: "seconds", Type: Type{Kind: Int64}}, {Name: "nanos", Type: Type{Kind: Int32}}}
	}
	fields := map[Name][]Field{
		Any:       {{Name: "type_url", Type: Type{Kind: String}}, {Name: "value", Type: Type{Kind: Bytes}}},
		Duration:  secondsAndNanos(),
		Timestamp: secondsAndNanos(),
		Empty:     nil,
		FieldMask: {{Name: "paths", Type: Type{Kind: String}, Cardinality: Repeated}},
		ListValue: {{Name: "values", Type: Type{MessageKind, JSONValue}, Cardinality: Repeated}},
		Struct:    {{Name: "fields", Type: Type{MessageKind, JSONValue}, Cardinality: Map, Key: String}},
		JSONValue: {
			member("null_value", Type{EnumKind, NullValue}),
			member("number_value", Type{Kind: Double}),
			member("string_value", Type{Kind: String}),
			member("bool_value", Type{Kind: Bool}),
			member("struct_value", Type{MessageKind, Struct}),
			member("list_value", Type{MessageKind, ListValue}),
		},
	}
	for name, kind := range wrappers {
		fields[name] = []Field{{Name: "value", Type: Type{Kind: kind}}}
	}
	messages := map[Name]*Message{}
	for name, list := range fields {
		for i := range list {
			list[i].Number = int32(i + 1)
			list[i].JSONName = DefaultJSONName(list[i].Name)
		}
		messages[name] = &Message{Name: name, Package: WellKnownPackage, Origin: Imported, Fields: list}
	}
	return messages
}()
