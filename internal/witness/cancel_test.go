package witness_test

import (
	"context"
	"errors"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/compat"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
	"github.com/wirefreeze/wirefreeze/internal/witness"
)

// expiringContext is cancelled once it has been asked a number of times.
type expiringContext struct {
	context.Context
	checksLeft int
}

func (c *expiringContext) Err() error {
	if c.checksLeft == 0 {
		return context.Canceled
	}
	c.checksLeft--
	return nil
}

// Proving calls nothing back, so allocations stand for the work that it does.
func TestProveStopsOnceCancelled(t *testing.T) {
	before := testkit.Compile(t, `syntax = "proto3"; message M { bool n = 1; }`)
	after := testkit.Compile(t, `syntax = "proto3"; message M { double n = 1; }`)
	finding := testkit.Compare(t, before, after).Findings[0]

	// AllocsPerRun calls twice, so each call starts with a new context and a new prover.
	work := func(checks int, want error) float64 {
		return testing.AllocsPerRun(1, func() {
			ctx := &expiringContext{Context: t.Context(), checksLeft: checks}
			_, err := witness.NewProver(before, after).Prove(ctx, finding, compat.AllEncodings())
			if !errors.Is(err, want) {
				t.Errorf("with a context that lasts %d checks, the error is %v, want %v", checks, err, want)
			}
		})
	}
	atOnce := work(0, context.Canceled)
	midway := work(1, context.Canceled)
	never := work(1000, nil)
	if atOnce >= midway || midway >= never {
		t.Errorf("allocations are %v if cancelled at once, %v if midway and %v if never", atOnce, midway, never)
	}
}
