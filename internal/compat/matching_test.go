package compat_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// edit is two versions of some definitions, and the worst verdicts in binary and in JSON.
type edit struct{ before, after, want string }

// checkVerdicts puts common before each version.
func checkVerdicts(t *testing.T, common string, edits map[string]edit) {
	t.Helper()
	for name, e := range edits {
		t.Run(name, func(t *testing.T) {
			findings := testkit.Compare(t, proto3(t, common+e.before), proto3(t, common+e.after)).Findings
			if got := fmt.Sprint(worst(findings)[compat.Binary], " ", worst(findings)[compat.JSON]); got != e.want {
				t.Errorf("got %s, want %s: %q", got, e.want, summarize(findings))
			}
			for _, f := range findings {
				checkAdvice(t, f)
			}
		})
	}
}

func TestRestyledNames(t *testing.T) {
	checkVerdicts(t, "", map[string]edit{
		"camel case values, shifted": {
			`enum Side { SideBuy = 0; SideSell = 1; }`,
			`enum Side { NONE = 0; BUY = 1; SELL = 2; }`,
			"breaking breaking",
		},
		"the parent's prefix, shifted": {
			`message Job { enum State { OPEN = 0; DONE = 1; } }`,
			`message Job { enum State { JOB_UNSET = 0; JOB_OPEN = 1; JOB_DONE = 2; } }`,
			"breaking breaking",
		},
		"a prefix that splits words otherwise": {
			`enum OAuth2Type { CODE = 0; TOKEN = 1; }`,
			`enum OAuth2Type { OAUTH2_TYPE_TOKEN = 0; O_AUTH2_TYPE_CODE = 1; }`,
			"breaking breaking",
		},
		"an abbreviated prefix, shifted": {
			`enum OrderState { OS_OPEN = 0; OS_PAID = 1; }`,
			`enum OrderState { ORDER_STATE_UNSET = 0; ORDER_STATE_OPEN = 1; ORDER_STATE_PAID = 2; }`,
			"breaking breaking",
		},
		"a suffix turned prefix, swapped": {
			`enum Side { BUY_SIDE = 0; SELL_SIDE = 1; }`,
			`enum Side { SIDE_SELL = 0; SIDE_BUY = 1; }`,
			"breaking breaking",
		},
		"values made of the enum's words, in place": {
			`enum ReadWrite { READ = 0; WRITE = 1; READ_WRITE = 2; }`,
			`enum ReadWrite { READ_WRITE_READ = 0; READ_WRITE_WRITE = 1; READ_WRITE_READ_WRITE = 2; }`,
			"safe breaking",
		},
		"a value replaced by one that starts alike": {
			`enum SignIn { UNSET = 0; INACTIVE = 1; }`,
			`enum SignIn { UNSET = 0; reserved 1; reserved "INACTIVE"; ACTIVE = 2; }`,
			"safe safe",
		},
		"a restyled field under a fresh number": {
			`message M { string userName = 1; }`,
			`message M { reserved 1; string user_name = 2; }`,
			"breaking risky",
		},
		"fields that gain the message's name, shifted": {
			`message Order { string id = 1; string note = 2; }`,
			`message Order { string title = 1; string order_id = 2; string order_note = 3; }`,
			"breaking breaking",
		},
		"a field replaced by one with the message's name": {
			`message Order { string id = 1; }`,
			`message Order { reserved 1; reserved "id"; int64 order_id = 2; }`,
			"safe safe",
		},
		"a prefix that the placeholder lacks": {
			`enum Side { Buy = 0; Sell = 1; }`,
			`enum Side { UNKNOWN = 0; ORDER_BUY = 1; ORDER_SELL = 2; }`,
			"breaking breaking",
		},
		"one prefix for another, swapped": {
			`enum S { UNKNOWN = 0; ST_OPEN = 1; ST_SHUT = 2; }`,
			`enum S { STATE_UNSET = 0; STATE_SHUT = 1; STATE_OPEN = 2; }`,
			"breaking breaking",
		},
		"fields that gain a suffix, shifted": {
			`message M { string user = 1; string account = 2; }`,
			`message M { string tenant_id = 1; string user_id = 2; string account_id = 3; }`,
			"breaking breaking",
		},
		"fields turned plural, swapped": {
			`message M { string tag = 1; string category = 2; }`,
			`message M { string categories = 1; string tags = 2; }`,
			"breaking breaking",
		},
		"a field kept as the old one, beside its plural": {
			`message M { string tag = 1; }`,
			`message M { string first_tag = 1; repeated string tags = 2; }`,
			"safe breaking",
		},
		"a field kept as the old one, beside a longer name": {
			`message Order { string id = 1; }`,
			`message Order { string legacy_id = 1; int64 order_id = 2; }`,
			"safe breaking",
		},
		"a rename beside a new field with one of its words": {
			`message M { string user_name = 1; }`,
			`message M { string login = 1; string user_age = 2; }`,
			"safe breaking",
		},
		"a field that gains the message's name, under a fresh number": {
			`message Order { string id = 1; }`,
			`message Order { reserved 1; reserved "id"; string order_id = 2; }`,
			"breaking breaking",
		},
		"digits that only look alike": {
			`enum V { UNSET = 0; V_1_1 = 1; }`,
			`enum V { UNSET = 0; reserved 1; reserved "V_1_1"; V_11 = 2; }`,
			"safe safe",
		},
	})
}

func TestEnumsThatNothingRefersTo(t *testing.T) {
	checkVerdicts(t, "", map[string]edit{
		"renamed and swapped": {
			`enum Side { UNSET = 0; BUY = 1; SELL = 2; }`,
			`enum Way { UNSET = 0; SELL = 1; BUY = 2; }`,
			"breaking safe",
		},
		"renamed with its prefix, and swapped": {
			`enum Side { SIDE_UNSET = 0; SIDE_BUY = 1; SIDE_SELL = 2; }`,
			`enum Way { WAY_UNSET = 0; WAY_SELL = 1; WAY_BUY = 2; }`,
			"breaking breaking",
		},
		"renamed, with a value inserted": {
			`enum Side { UNSET = 0; BUY = 1; SELL = 2; }`,
			`enum Way { UNSET = 0; HOLD = 1; BUY = 2; SELL = 3; }`,
			"breaking safe",
		},
		"only renamed": {
			`enum Side { UNSET = 0; BUY = 1; SELL = 2; }`,
			`enum Way { UNSET = 0; BUY = 1; SELL = 2; }`,
			"safe safe",
		},
		"replaced by another": {
			`enum Side { SIDE_UNSET = 0; BUY = 1; SELL = 2; }`,
			`enum Size { SIZE_UNSET = 0; SMALL = 1; LARGE = 2; }`,
			"safe safe",
		},
		"renamed, and grown": {
			`enum A { OK = 0; LOST = 1; DENIED = 2; }`,
			`enum B { OK = 0; P = 1; Q = 2; R = 3; S = 4; LOST = 5; DENIED = 6; }`,
			"breaking safe",
		},
		"renamed beside its twin": {
			`enum A { A_UNSET = 0; A_BUY = 1; A_SELL = 2; } enum B { B_UNSET = 0; B_BUY = 1; B_SELL = 2; }`,
			`enum C { A_UNSET = 0; A_BUY = 2; A_SELL = 1; } enum D { B_UNSET = 0; B_BUY = 1; B_SELL = 2; }`,
			"breaking safe",
		},
		"with a placeholder's word in its name": {
			`enum Invalid { INVALID_UNSET = 0; INVALID_LATE = 1; INVALID_LOST = 2; }`,
			`enum Bad { BAD_UNSET = 0; BAD_LOST = 1; BAD_LATE = 2; }`,
			"breaking breaking",
		},
		"deleted, while a new field gets a similar one": {
			`message M {} enum A { A_UNSET = 0; A_LOW = 1; A_HIGH = 2; }`,
			`message M { B b = 1; } enum B { B_UNSET = 0; B_LOW = 1; B_MID = 2; B_HIGH = 3; }`,
			"safe safe",
		},
	})
}

func TestSupersededFields(t *testing.T) {
	checkVerdicts(t, "", map[string]edit{
		"marked in front": {
			`message M { int32 size = 1; }`,
			`message M { int32 legacy_size = 1; int64 size = 2; }`,
			"risky breaking",
		},
		"named by its number": {
			`message M { int32 size = 1; }`,
			`message M { int32 deprecated_1 = 1; string size = 7; }`,
			"risky breaking",
		},
		"another old field inserted": {
			`message M { string name = 1; }`,
			`message M { string old_password = 1; string name = 2; }`,
			"breaking safe",
		},
		"the successor shifts a third": {
			`message M { int32 price = 1; int32 count = 2; }`,
			`message M { int32 old_price = 1; int32 price = 2; int32 count = 3; }`,
			"breaking safe",
		},
		"the successor takes a reserved number": {
			`message M { int32 size = 1; reserved 2; }`,
			`message M { int32 old_size = 1; int64 size = 2; }`,
			"breaking breaking",
		},
	})
}

func TestRenamesThatMayBeReuse(t *testing.T) {
	checkVerdicts(t, "", map[string]edit{
		"only a filler in common": {
			`message C { PauseRequest pause_request = 1; } message PauseRequest {}`,
			`message C { EraseRequest erase_request = 1; } message EraseRequest {}`,
			"risky breaking",
		},
		"only the oneof's word in common": {
			`message C { oneof k { RunJob run_job = 1; EndJob end_job = 2; } }
			message RunJob {} message EndJob {}`,
			`message C { oneof k { RunJob run_job = 1; WipeJob wipe_job = 2; } }
			message RunJob {} message WipeJob {}`,
			"risky breaking",
		},
		"an abbreviation spelled out": {
			`message C { Addr addr = 1; } message Addr {}`,
			`message C { Address address = 1; } message Address {}`,
			"safe breaking",
		},
		"only the field is renamed": {
			`message C { Pause pause = 1; } message Pause {}`,
			`message C { Pause halt = 1; } message Pause {}`,
			"safe breaking",
		},
		"an enum keeps its values": {
			`message C { Color color = 1; } enum Color { UNSET = 0; RED = 1; }`,
			`message C { Shade shade = 1; } enum Shade { UNSET = 0; RED = 1; }`,
			"safe breaking",
		},
		"an enum keeps nothing": {
			`message C { Color color = 1; } enum Color { UNSET = 0; RED = 1; }`,
			`message C { Size size = 1; } enum Size { UNSET = 0; SMALL = 1; }`,
			"risky breaking",
		},
		"a typo mended": {
			`message C { Parcle parcle = 1; } message Parcle {}`,
			`message C { Parcel parcel = 1; } message Parcel {}`,
			"safe breaking",
		},
		"vowels put back": {
			`message C { Cfg cfg = 1; } message Cfg {}`,
			`message C { Config config = 1; } message Config {}`,
			"safe breaking",
		},
	})
}

const request = `message Req {} `

func TestPlacesPointedAtAnotherType(t *testing.T) {
	checkVerdicts(t, request, map[string]edit{
		"unrelated names under one number": {
			`service S { rpc Get(Req) returns (User); } message User { string email = 1; }`,
			`service S { rpc Get(Req) returns (Token); } message User { string email = 1; }
			message Token { string secret = 1; }`,
			"breaking breaking",
		},
		"related names under one number": {
			`service S { rpc Get(Req) returns (User); } message User { string email = 1; }`,
			`service S { rpc Get(Req) returns (Reply); } message User { string email = 1; }
			message Reply { string email_address = 1; }`,
			"safe breaking",
		},
		"the old type is deleted, and no name remains": {
			`service S { rpc Get(Req) returns (User); } message User { string email = 1; }`,
			`service S { rpc Get(Req) returns (Token); } message Token { string secret = 1; }`,
			"risky breaking",
		},
		"the old type is deleted, and no number remains": {
			`service S { rpc Get(Req) returns (User); } message User { string email = 1; }`,
			`service S { rpc Get(Req) returns (Token); } message Token { string secret = 2; }`,
			"breaking breaking",
		},
		"renamed, with its only field properly replaced": {
			`service S { rpc Get(Req) returns (User); } message User { string email = 1; }`,
			`service S { rpc Get(Req) returns (Person); } 
			message Person { reserved 1; reserved "email"; string phone = 2; }`,
			"safe safe",
		},
		"another enum": {
			`message M { A a = 1; A b = 2; } enum A { A_UNKNOWN = 0; RED = 1; }`,
			`message M { B a = 1; A b = 2; } enum A { A_UNKNOWN = 0; RED = 1; }
			enum B { B_UNSPECIFIED = 0; SMALL = 1; }`,
			"breaking breaking",
		},
		"a copy of an enum with another placeholder": {
			`message M { A a = 1; A b = 2; } enum A { A_UNKNOWN = 0; A_RED = 1; }`,
			`message M { B a = 1; A b = 2; } enum A { A_UNKNOWN = 0; A_RED = 1; }
			enum B { B_UNSPECIFIED = 0; B_RED = 1; }`,
			"safe breaking",
		},
		"a name taken over, with a nested type": {
			`service S { rpc Get(Req) returns (O); } message O { message L { string a = 1; } L l = 1; }`,
			`service S { rpc Get(Req) returns (Old); rpc Find(Req) returns (O); }
			message Old { message L { string a = 1; } L l = 1; }
			message O { message L { bool a = 1; } L l = 2; }`,
			"safe safe",
		},
		"a name taken over while an rpc still has it": {
			`service S { rpc Get(Req) returns (O); rpc Put(O) returns (Req); } message O { string a = 1; }`,
			`service S { rpc Get(Req) returns (Old); rpc Put(O) returns (Req); }
			message Old { string a = 1; } message O { bool a = 1; }`,
			"breaking breaking",
		},
		"a name taken over by a root": {
			`service S { rpc Get(Req) returns (O); } message O { string a = 1; }`,
			`service S { rpc Get(Req) returns (Old); } message Old { string a = 1; } message O { bool a = 1; }`,
			"breaking breaking",
		},
		"merged into a type with a similar field": {
			`message M { A a = 1; B b = 2; } message A { int64 start_time = 1; }
			message B { int64 end_time = 1; }`,
			`message M { B a = 1; B b = 2; } message B { int64 end_time = 1; }`,
			"risky breaking",
		},
		"a type goes with its field, and another takes the name": {
			`message M { I i = 1; } message I { string sku = 1; }`,
			`message M { reserved 1; reserved "i"; I j = 2; } message I { int64 weight = 1; }`,
			"safe safe",
		},
		"two types swap names": {
			`message M { A a = 1; B b = 2; } message A { string x = 1; } message B { int32 y = 1; }`,
			`message M { B a = 1; A b = 2; } message B { string x = 1; } message A { int32 y = 1; }`,
			"safe safe",
		},
		"a type changes its place, and swaps its own numbers": {
			`message M { I i = 1; } message I { string payer = 1; string payee = 2; }`,
			`message M { reserved 1; reserved "i"; I j = 2; } message I { string payer = 2; string payee = 1; }`,
			"breaking safe",
		},
		"a second version is promoted": {
			`message M { I i = 1; I2 j = 2; } message I { string a = 1; } message I2 { bool b = 1; }`,
			`message M { reserved 1; reserved "i"; I j = 2; } message I { bool b = 1; }`,
			"safe safe",
		},
		"a type loses one of two fields, and changes": {
			`message M { I i = 1; I j = 2; } message I { string a = 1; }`,
			`message M { reserved 1; reserved "i"; I j = 2; } message I { bool a = 1; }`,
			"breaking breaking",
		},
	})
}

func TestMovedFields(t *testing.T) {
	checkVerdicts(t, "", map[string]edit{
		"under a shorter name": {
			`message M { string home_city = 1; }`,
			`message M { reserved 1; reserved "home_city"; Place home = 2; } message Place { string city = 1; }`,
			"risky risky",
		},
		"two messages deep": {
			`message M { string city = 1; }`,
			`message M { reserved 1; reserved "city"; A a = 2; } message A { B b = 1; } message B { string city = 1; }`,
			"risky risky",
		},
		"into a sub-message that was there": {
			`message M { string city = 1; A a = 2; } message A { string zip = 1; }`,
			`message M { reserved 1; reserved "city"; A a = 2; } message A { string zip = 1; string city = 2; }`,
			"risky risky",
		},
		"out of a sub-message": {
			`message M { A a = 1; } message A { string city = 1; }`,
			`message M { reserved 1; reserved "a"; string city = 2; }`,
			"risky risky",
		},
		"beside a known type that happens to have the name": {
			`message M { string name = 1; } message A { string name = 1; string zip = 2; }`,
			`message M { reserved 1; reserved "name"; A a = 2; } message A { string name = 1; string zip = 2; }`,
			"safe safe",
		},
		"replaced by another kind of data": {
			`message M { string city = 1; }`,
			`message M { reserved 1; reserved "city"; A a = 2; } message A { int64 city = 1; }`,
			"safe safe",
		},
		"into a wrapper": {
			`message M { string city = 1; }`,
			`import "google/protobuf/wrappers.proto";
			message M { reserved 1; reserved "city"; A a = 2; } message A { google.protobuf.StringValue city = 1; }`,
			"risky risky",
		},
		"under the holder's first word": {
			`message M { string home_city = 1; }`,
			`message M { reserved 1; reserved "home_city"; A home_address = 2; } message A { int32 city = 1; }`,
			"risky risky",
		},
		"a new name that a deleted sub-message happened to have": {
			`message M { A a = 1; } message A { string id = 1; string code = 2; }`,
			`message M { reserved 1; reserved "a"; string id = 2; }`,
			"safe safe",
		},
		"into a known type": {
			`message M { int64 cents = 1; Money tax = 2; } message Money { int64 cents = 1; string code = 2; }`,
			`message M { reserved 1; reserved "cents"; Money tax = 2; Money total = 3; }
			message Money { int64 cents = 1; string code = 2; }`,
			"risky risky",
		},
		"a common name in the elements of a new list": {
			`message M { string name = 1; }`,
			`message M { reserved 1; reserved "name"; repeated T t = 2; } message T { string name = 1; bool on = 2; }`,
			"safe safe",
		},
	})
}

const maskImport = `import "google/protobuf/field_mask.proto"; `

func TestRenamesUnderAMask(t *testing.T) {
	checkVerdicts(t, maskImport, map[string]edit{
		"deep in the updated message": {
			`message Q { O o = 1; google.protobuf.FieldMask update_mask = 2; }
			message O { L l = 1; } message L { string note = 1; }`,
			`message Q { O o = 1; google.protobuf.FieldMask update_mask = 2; }
			message O { L l = 1; } message L { string memo = 1; }`,
			"risky breaking",
		},
		"in the response to a read mask": {
			`service S { rpc Get(Q) returns (O); } message Q { google.protobuf.FieldMask read_mask = 1; }
			message O { string note = 1; }`,
			`service S { rpc Get(Q) returns (O); } message Q { google.protobuf.FieldMask read_mask = 1; }
			message O { string memo = 1; }`,
			"risky breaking",
		},
		"in an update that has only its own fields": {
			`message UpdateQ { string note = 1; google.protobuf.FieldMask mask = 2; }`,
			`message UpdateQ { string memo = 1; google.protobuf.FieldMask mask = 2; }`,
			"risky breaking",
		},
		"in the response to an update": {
			`service S { rpc Put(Q) returns (R); } message R { string note = 1; }
			message Q { O o = 1; google.protobuf.FieldMask update_mask = 2; } message O {}`,
			`service S { rpc Put(Q) returns (R); } message R { string memo = 1; }
			message Q { O o = 1; google.protobuf.FieldMask update_mask = 2; } message O {}`,
			"safe breaking",
		},
		"in the request beside a read mask": {
			`service S { rpc Get(Q) returns (O); } message O {}
			message Q { string note = 1; google.protobuf.FieldMask read_mask = 2; }`,
			`service S { rpc Get(Q) returns (O); } message O {}
			message Q { string memo = 1; google.protobuf.FieldMask read_mask = 2; }`,
			"safe breaking",
		},
		"in an update that holds another message too": {
			`message UpdateUser { string note = 1; Address a = 2;
			google.protobuf.FieldMask mask = 3; } message Address {}`,
			`message UpdateUser { string memo = 1; Address a = 2;
			google.protobuf.FieldMask mask = 3; } message Address {}`,
			"risky breaking",
		},
		"beside options that hold the mask": {
			`message Q { O o = 1; Options p = 2; } message O { string note = 1; }
			message Options { google.protobuf.FieldMask update_mask = 1; }`,
			`message Q { O o = 1; Options p = 2; } message O { string memo = 1; }
			message Options { google.protobuf.FieldMask update_mask = 1; }`,
			"risky breaking",
		},
		"in the response to options that hold the mask": {
			`service S { rpc Get(Q) returns (O); } message Q { Options p = 1; }
			message O { string note = 1; } message Options { google.protobuf.FieldMask read_mask = 1; }`,
			`service S { rpc Get(Q) returns (O); } message Q { Options p = 1; }
			message O { string memo = 1; } message Options { google.protobuf.FieldMask read_mask = 1; }`,
			"risky breaking",
		},
		"in the response to a query about updates": {
			`service S { rpc Get(GetUpdate) returns (O); } message O { string note = 1; }
			message GetUpdate { google.protobuf.FieldMask mask = 1; }`,
			`service S { rpc Get(GetUpdate) returns (O); } message O { string memo = 1; }
			message GetUpdate { google.protobuf.FieldMask mask = 1; }`,
			"risky breaking",
		},
	})
}

func TestAWrapperDoesNotTakeOverAName(t *testing.T) {
	const rpc = `service S { rpc Get(O) returns (O); } `
	before := proto3(t, rpc+`message O { M a = 1; } message M { int32 u = 1; }`)
	after := proto3(t, rpc+`message O { W a = 1; } message W { M m = 1; } message M { sint32 u = 1; }`)
	got := summarize(testkit.Compare(t, before, after).Findings)
	if want := []string{"field-type-changed shop.M.u", "field-type-changed shop.O.a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARenamedPackageHidesNoChangeInItsTypes(t *testing.T) {
	version := func(pkg, amount string) *shape.Contract {
		const format = `-- a.proto --
			syntax = "proto3"; package %s; message O { %s n = 1; }
			service S { rpc Get(O) returns (O); rpc Put(O) returns (O); }`
		return proto3(t, fmt.Sprintf(format, pkg, amount))
	}
	findings := testkit.Compare(t, version("v1", "int32"), version("v2", "sint32")).Findings
	members := compat.Groups(findings)[0].Members
	outside := slices.DeleteFunc(findings, func(f *compat.Finding) bool { return slices.Contains(members, f) })
	if got := summarize(outside); !slices.Equal(got, []string{"field-type-changed v2.O.n"}) {
		t.Errorf("outside the group are %q", got)
	}
}
