package witness_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/report"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// harmfulEdit returns the harmful findings when the %s in a file changes from one text to another.
func harmfulEdit(t *testing.T, file, was, is string, encodings ...compat.Encoding) []*api.Finding {
	t.Helper()
	before, after := testkit.Compile(t, fmt.Sprintf(file, was)), testkit.Compile(t, fmt.Sprintf(file, is))
	return harmful(t, before, after, encodings...)
}

func TestWitnessesAreTheSmallest(t *testing.T) {
	for _, test := range []struct{ was, is, want string }{
		{"int32 n = 1;", "sint32 n = 1;", "n: 1 | 08 01 | n: -1"},
		{"int32 n = 1;", "int64 n = 1;", "n: 4294967297 | 08 81 80 80 80 10 | n: 1"},
		{"int32 n = 1;", "int32 n = 2;", "n: 1 | 08 01 | 1: 1  # n is not set, and reads as 0"},
		{"int32 n = 1;", "optional int32 n = 1;", "# n is 0, which is not sent | (no bytes) | # n is not set"},
		{"string s = 1;", "repeated string s = 1;", `s: "a" s: "b" | 0a 01 61 0a 01 62 | s: "b"`},
		{"bytes s = 1;", "string s = 1;", `s: "\xff" | 0a 01 ff | field shop.M.s contains invalid UTF-8`},
		{
			"bool a = 1; bool b = 2;", "oneof o { bool a = 1; bool b = 2; }",
			"a: true b: true | 08 01 10 01 | b: true  # a is not set",
		},
	} {
		const file = `syntax = "proto3"; package shop; message M { string other = 9; %s }`
		findings := harmfulEdit(t, file, test.was, test.is, compat.Binary)
		if len(findings) != 1 || len(findings[0].GetWitnesses()) == 0 {
			t.Fatalf("%s to %s: findings are %v", test.was, test.is, findings)
		}
		w := findings[0].GetWitnesses()[0]
		got := strings.Join([]string{w.GetWritten(), report.PayloadText(w), w.GetRead()}, " | ")
		if got != test.want {
			t.Errorf("%s to %s: the witness is %s, want %s", test.was, test.is, got, test.want)
		}
	}
}

func TestRolloutFollowsReachAndDirection(t *testing.T) {
	const (
		request  = "service S { rpc Put(Outer) returns (Other); }"
		response = "service S { rpc Get(Other) returns (Outer); }"
		both     = "service S { rpc Put(Outer) returns (Other); rpc Get(Other) returns (Inner); }"
		event    = " message Event { Inner i = 1; }"

		narrow, wide = "int32 n = 1;", "int64 n = 1;"
	)
	for _, test := range []struct{ service, was, is, reach, rollout string }{
		{request, narrow, wide, "request of S.Put", "deploy servers first. Safe once all servers are updated."},
		{response, narrow, wide, "response of S.Get", "deploy clients first. Safe once all clients are updated."},
		{request, wide, narrow, "request of S.Put", "deploy clients first."},
		{response, wide, narrow, "response of S.Get", "deploy servers first."},
		{both, narrow, wide, "request of S.Put; response of S.Get", "no safe order. It travels both ways."},
		{request, narrow, "int32 n = 2;", "request of S.Put", "no safe order."},
		{request, narrow, "", "request of S.Put", "any order."},
		{"", narrow, wide, "root message Outer", "deploy readers first."},
		{"", wide, narrow, "root message Outer", "deploy writers first."},
		{request + event, narrow, wide, "request of S.Put; root message Event", "deploy servers first."},
	} {
		file := `syntax = "proto3"; package shop; message Other {} message Outer { repeated Inner i = 1; } ` +
			`message Inner { %s } ` + test.service
		findings := harmfulEdit(t, file, test.was, test.is, compat.Binary, compat.JSON)
		if len(findings) != 1 {
			t.Fatalf("%v: findings are %v", test, findings)
		}
		reach := report.ReachText(findings[0])
		rollout := report.RolloutText(findings[0].GetRollout())
		if reach != test.reach || !strings.HasPrefix(rollout, test.rollout) {
			t.Errorf("%v: reach is %q and rollout %q", test, reach, rollout)
		}
	}
}

func TestAZeroThatIsNotSentIsAWitness(t *testing.T) {
	const file = `syntax = "proto3"; package shop; message Order { %s n = 1; }`
	for _, test := range []struct {
		was, is  string
		encoding compat.Encoding
		written  string
	}{
		{"int64", "string", compat.JSON, "# n is 0, which is not sent"},
		{"string", "repeated string", compat.Binary, `# n is "", which is not sent`},
	} {
		findings := harmfulEdit(t, file, test.was, test.is, test.encoding)
		showsZero := func(w *api.Witness) bool {
			return w.GetDirection() == api.Direction_DIRECTION_OLD_TO_NEW && w.GetWritten() == test.written
		}
		if len(findings) != 1 || !slices.ContainsFunc(findings[0].GetWitnesses(), showsZero) {
			t.Errorf("%v: findings are %v", test, findings)
		}
	}
}

func TestOnlyWhatIsShownIsProved(t *testing.T) {
	const file = `syntax = "proto3"; message M { %[1]s a = 1; %[1]s b = 2; }`
	before, after := testkit.Compile(t, fmt.Sprintf(file, "int32")), testkit.Compile(t, fmt.Sprintf(file, "sint32"))
	findings := testkit.Report(t, testkit.Compare(t, before, after), nil, 1).GetFindings()
	first, second := findings[0], findings[1]
	if len(first.GetWitnesses()) == 0 || second.GetWitnesses() != nil || second.GetNoWitnessReason() == "" {
		t.Errorf("with a limit of one, the findings are %v", findings)
	}
}
