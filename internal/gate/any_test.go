package gate_test

import (
	"slices"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/gate"
	"github.com/wirefreeze/wirefreeze/internal/shape"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func TestAnyHoldsBetweenLines(t *testing.T) {
	orderWith := func(field, messages string) *shape.Contract {
		return testkit.Compile(t, `syntax = "proto3"; package p; import "google/protobuf/any.proto";
			message Note { string text = 1; }
			message Order { google.protobuf.Any extra = 1; `+field+` } `+messages)
	}
	sibling := orderWith("Memo note = 2;", "message Memo { string text = 1; }")
	check := gate.Check{
		Frozen:   orderWith("", ""),
		Current:  orderWith("Note note = 2;", ""),
		Siblings: []gate.Sibling{{Name: "v1", Contract: sibling}},
	}
	isConflict := func(r gate.Ruling) bool { return r.Sibling != "" }
	if !slices.ContainsFunc(decide(t, check).Rulings, isConflict) {
		t.Error("under the guess, two type names for one field are no conflict")
	}
	check.Policy.Any = compat.AnyPayloads{Complete: true}
	if slices.ContainsFunc(decide(t, check).Rulings, isConflict) {
		t.Error("type names conflict although nothing travels in an Any")
	}
}
