// Package scenarios_test runs one table of changes through the command, the Go
// package and the service, which must all give the same answer.
package scenarios_test

// sources is the project that every scenario starts from.
const sources = `
-- shop.proto --
syntax = "proto3";
package shop.v1;
import "common.proto";
service Shop { rpc Get(Order) returns (Order); }
message Order { string id = 1; int32 total = 2; common.v1.Money price = 3; /* order */ }
message Cart { Line line = 1; } message Line { string sku = 1; }
-- common.proto --
syntax = "proto3";
package common.v1;
message Money { int64 cents = 1; }
message Alarm { int32 level = 1; }
-- lab.proto --
syntax = "proto3";
package lab.v1alpha1;
import "google/protobuf/any.proto";
message Trial { string label = 1; string draft = 2; /* trial */ }
message Probe { google.protobuf.Any sample = 1; }
`

type outcome string

const (
	passed   outcome = "passed"
	unfrozen outcome = "unfrozen"
	failed   outcome = "failed"
	// refused is a check that could not be made.
	refused outcome = "refused"
)

// edit replaces the one place in the sources that has a text.
type edit struct{ from, to string }

type scenario struct {
	name string
	// settings is wirefreeze.yaml, and the policy on the service.
	settings string
	// frozenEdit is made and frozen first. The policy must let it through.
	frozenEdit edit
	edit       edit
	want       outcome
	// finding is the verdict and the rule of each finding, with commas between.
	finding string
	// note is part of the only note, if there is one.
	note string
}

const (
	commonIsBinary = "overrides: [{package: 'common.*', encodings: binary}]"
	alphaIsFree    = "overrides: [{package: '*.v1alpha*', fail-on: never}]"
)

var (
	addField     = edit{"/* order */", "bool paid = 4;"}
	renumber     = edit{"total = 2", "total = 7"}
	widen        = edit{"int32 total", "int64 total"}
	rename       = edit{"string id", "string key"}
	renameShared = edit{"int64 cents", "int64 units"}
	breakShared  = edit{"int64 cents", "sint64 cents"}
	breakAlpha   = edit{"string label", "bool label"}
	renameLine   = edit{"Line line = 1; } message Line", "Item line = 1; } message Item"}
	dropLine     = edit{"Line line = 1; } message Line { string sku = 1; }", `reserved 1; reserved "line"; }`}
)

var scenarios = []scenario{
	{name: "no change", want: passed},
	{name: "an addition", edit: addField, want: unfrozen, finding: "safe field-added"},
	{name: "a break", edit: renumber, want: failed, finding: "breaking field-renumbered"},
	{name: "a risk", edit: widen, want: failed, finding: "risky field-type-changed"},
	{name: "a rename", edit: rename, want: failed, finding: "breaking field-renamed"},
	{
		name: "a rename without JSON", settings: "encodings: binary",
		edit: rename, want: unfrozen, finding: "safe field-renamed",
	},
	{
		name: "an addition under strict JSON", settings: "encodings: strict-json",
		edit: addField, want: failed, finding: "risky field-added",
	},
	{
		name: "an addition under fail-on risky", settings: "fail-on: risky",
		edit: addField, want: passed, finding: "safe field-added",
	},
	{
		name: "a risk under fail-on breaking", settings: "fail-on: breaking",
		edit: widen, want: passed, finding: "risky field-type-changed",
	},
	{
		name: "a break under fail-on breaking", settings: "fail-on: breaking",
		edit: renumber, want: failed, finding: "breaking field-renumbered",
	},
	{
		name: "a break under fail-on never", settings: alphaIsFree,
		edit: breakAlpha, want: passed, finding: "breaking field-type-changed",
	},
	{
		name: "a break beside fail-on never", settings: alphaIsFree,
		edit: renumber, want: failed, finding: "breaking field-renumbered",
	},
	{
		name: "a number is retired under fail-on never", settings: alphaIsFree,
		frozenEdit: edit{"string draft = 2;", ""},
		edit:       edit{"/* trial */", "bool done = 2;"}, want: passed, finding: "breaking number-reused",
	},
	{
		name: "a rename in a binary package that JSON reaches", settings: commonIsBinary,
		edit: renameShared, want: failed, finding: "breaking field-renamed",
	},
	{
		name: "a rename in a binary package that nothing reaches", settings: commonIsBinary,
		edit: edit{"int32 level", "int32 rank"}, want: unfrozen, finding: "safe field-renamed",
	},
	{
		name:     "a break in a free package that a gated one reaches",
		settings: "overrides: [{package: 'common.*', fail-on: never}]",
		edit:     breakShared, want: failed, finding: "breaking field-type-changed",
	},
	{
		name:     "a gated package that only a free one reaches",
		settings: "overrides: [{package: 'shop.*', fail-on: never}]",
		edit:     breakShared, want: failed, finding: "breaking field-type-changed",
	},
	{
		name:     "a rename in a binary package that only a free one reaches",
		settings: "overrides: [{package: 'common.*', encodings: binary}, {package: 'shop.*', fail-on: never}]",
		edit:     renameShared, want: unfrozen, finding: "safe field-renamed",
	},
	{
		name:     "a tighter override that matches nothing",
		settings: "overrides: [{package: 'shopp.*', encodings: strict-json}]",
		want:     refused,
	},
	{
		name:     "an override that tightens an earlier one, and matches nothing",
		settings: "overrides: [{package: '*', encodings: binary}, {package: 'shopp.*', encodings: json}]",
		want:     refused,
	},
	{
		name:     "a misspelt exception to an earlier override",
		settings: "overrides: [{package: 'lab.*', encodings: binary}, {package: '*.v1alhpa1', encodings: json}]",
		want:     refused,
	},
	{
		name:     "an override for another branch of packages that matches nothing",
		settings: "overrides: [{package: 'lab.*', encodings: binary}, {package: 'beta.*', encodings: json}]",
		want:     passed, note: `"beta.*" matches no package`,
	},
	{
		name:     "a looser override that matches nothing",
		settings: "overrides: [{package: 'beta.*', encodings: strict-json, fail-on: never}]",
		want:     passed, note: `"beta.*" matches no package`,
	},
	{name: "a type is renamed beside an Any", edit: renameLine, want: failed, finding: "risky type-renamed"},
	{
		name: "a type that any names is renamed", settings: "any: ['shop.*']",
		edit: renameLine, want: failed, finding: "breaking type-renamed",
	},
	{
		name: "a type that any does not name is renamed", settings: "any: ['common.*']",
		edit: renameLine, want: unfrozen, finding: "safe type-renamed",
	},
	{
		name: "a type is renamed where nothing travels in an Any", settings: "any: []",
		edit: renameLine, want: unfrozen, finding: "safe type-renamed",
	},
	{
		name: "an any without a value is unset", settings: "any:",
		edit: renameLine, want: failed, finding: "risky type-renamed",
	},
	{
		name: "a type that any names goes with its last user", settings: "any: shop.v1.*",
		edit: dropLine, want: failed, finding: "breaking type-removed, safe field-removed",
	},
	{name: "a pattern of any that matches nothing", settings: "any: [shop.v1.Line, 'shopp.*']", want: refused},
	{name: "a pattern of any that names a package", settings: "any: [shop.v1]", want: refused},
}
