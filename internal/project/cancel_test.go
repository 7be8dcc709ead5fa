package project_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/project"
	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

func TestACancelledDiffStopsAfterItsInputsAreRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	inputsLeft := 2
	cancelAfterBoth := func() {
		inputsLeft--
		if inputsLeft == 0 {
			cancel()
		}
	}
	p, err := project.Open(project.Options{
		Dir: filepath.Join(testkit.Root(), "testdata", "example"),
		Progress: func(project.Task) project.Meter {
			return project.Meter{Update: func(int, int) {}, Finish: cancelAfterBoth}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	if result, err := p.Diff(ctx, "old", "new"); inputsLeft != 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("with %d inputs unread, got %v and %v", inputsLeft, result, err)
	}
}
