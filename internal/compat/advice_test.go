package compat_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/lockfile"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func TestOnlyAFreeNumberIsOffered(t *testing.T) {
	for name, test := range map[string]struct{ rest, want string }{
		"above all in use":        {`bool b = 7;`, "number 8 has never"},
		"past a reservation":      {`reserved 2 to 9;`, "number 10 has never"},
		"past protobuf's own":     {`bool b = 18999;`, "number 20000 has never"},
		"below the highest":       {`bool b = 536870911;`, "number 2 has never"},
		"below a reserved rest":   {`bool b = 3; reserved 4 to max;`, "number 2 has never"},
		"none where none is left": {`reserved 2 to max;`, "No unused number is left"},
	} {
		f := onlyFinding(t, `message M { int32 a = 1; `+test.rest+`}`, `message M { string a = 1; `+test.rest+`}`)
		if remedy := f.Advice.Remedy(compat.AllEncodings()); !strings.Contains(remedy, test.want) {
			t.Errorf("%s: %q lacks %q", name, remedy, test.want)
		}
	}
}

func TestANumberThatARelatedVersionRetiredIsNotOffered(t *testing.T) {
	base := proto3(t, `message M { int32 a = 1; }`)
	branch := testkit.Compare(t, proto3(t, `message M { int32 a = 1; bool b = 2; }`), base).Next(nil)
	options := compat.Options{Related: []*shape.Contract{branch}}
	result, err := compat.Compare(t.Context(), base, proto3(t, `message M { string a = 1; }`), options)
	if err != nil {
		t.Fatal(err)
	}
	if remedy := result.Findings[0].Advice.Remedy(compat.AllEncodings()); !strings.Contains(remedy, "number 3 ") {
		t.Errorf("the remedy is %q", remedy)
	}
}

func TestAnEmptiedPayloadNeedsItsReadersFirst(t *testing.T) {
	const rest = `import "google/protobuf/empty.proto"; message O { string id = 1; } message Keep { O o = 1; } `
	for signature, want := range map[string]compat.Order{
		"(O) returns (google.protobuf.Empty)": compat.ClientsFirst,
		"(google.protobuf.Empty) returns (O)": compat.ServersFirst,
	} {
		f := onlyFinding(t, rest+`service S { rpc Get(O) returns (O); }`, rest+`service S { rpc Get`+signature+`; }`)
		if got := f.Rollout(f.Reach(), compat.Encodings{compat.Binary}); got.Order != want {
			t.Errorf("for %s the rollout is %v", signature, got)
		}
	}
}

func TestAFieldThatJoinsAOneofIsShownInIt(t *testing.T) {
	for _, mates := range []string{"", "bool b = 2;"} {
		after := proto3(t, `message M { oneof k { string a = 1; `+mates+` } }`)
		uploaded, err := lockfile.Parse("upload", lockfile.FormatLocated(after))
		if err != nil {
			t.Fatal(err)
		}
		for _, current := range []*shape.Contract{after, uploaded} {
			f := testkit.Compare(t, proto3(t, `message M { string a = 1; }`), current).Findings[0]
			if f.After.Shown != "oneof { string a = 1 }" || !strings.HasSuffix(f.Title, "by joining a oneof") {
				t.Errorf("%s, and is shown as %s", f.Title, f.After.Shown)
			}
		}
	}
}

func TestNoRemedyJustMovesWhatMayBeTheOldMember(t *testing.T) {
	for _, e := range []edit{
		{`message M { int32 n = 1; }`, `message M { int32 n_v1 = 1; string n = 2; }`, "If n_v1 is the old n,"},
		{`enum E { Z = 0; PAID = 1; }`, `enum E { Z = 0; PAID_OLD = 1; PAID = 2; }`, "If PAID_OLD is the old PAID"},
	} {
		findings := testkit.Compare(t, proto3(t, e.before), proto3(t, e.after)).Findings
		advice := []compat.AdviceList{findings[0].Advice, findings[1].Advice}
		for _, g := range compat.Groups(findings) {
			advice = append(advice, g.Advice)
		}
		for _, a := range advice {
			if remedy := a.Remedy(compat.Encodings{compat.Binary}); !strings.HasPrefix(remedy, e.want) {
				t.Errorf("for %s the remedy is %q", e.after, remedy)
			}
		}
	}
}

func TestAGroupSaysNothingOfNumbersToJSON(t *testing.T) {
	before := proto3(t, `message M { string userName = 1; }`)
	after := proto3(t, `message M { string id = 1; string user_name = 2; }`)
	advice := compat.Groups(testkit.Compare(t, before, after).Findings)[0].Advice
	if remedy := advice.Remedy(compat.Encodings{compat.JSON}); remedy != "Keep the old spellings." {
		t.Errorf("the remedy is %q", remedy)
	}
}

func TestNoRemedyEditsAnImportedType(t *testing.T) {
	const imports = `import "google/protobuf/wrappers.proto"; `
	order := proto3(t, returns("Order")+`message Order { string id = 1; }`)
	frozen := testkit.Compare(t, order, proto3(t, returns("google.protobuf.Empty"))).Next(nil)
	findings := testkit.Compare(t, frozen, proto3(t, imports+returns("google.protobuf.BoolValue"))).Findings
	f := findings[slices.IndexFunc(findings, (*compat.Finding).TakesUsedNumber)]
	remedy := f.Advice.Remedy(compat.AllEncodings())
	if f.Package != "shop" || !strings.HasPrefix(remedy, "Leave the response of shop.S.Get as it was") {
		t.Errorf("in package %s, the remedy is %q", f.Package, remedy)
	}
}

func TestNoRemedyEditsATypeThatHasOnlyBorrowedAName(t *testing.T) {
	before := proto3(t, `message M { A a = 1; } message A { string x = 1; } message Event { bool y = 1; }`)
	after := proto3(t, `message M { Event a = 1; } message Event { string x = 1; }`)
	findings := testkit.Compare(t, before, after).Findings
	f := findings[slices.IndexFunc(findings, func(f *compat.Finding) bool { return f.Subject == "shop.Event.x" })]
	if remedy := f.Advice.Remedy(compat.AllEncodings()); !strings.HasSuffix(remedy, "Give each type its old name.") {
		t.Errorf("the remedy is %q", remedy)
	}
}
