package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// runner starts git in a folder. See locate.
type runner struct {
	dir string
	env environment
	// top is the top of the work tree around dir. It is empty if there is none.
	top string
}

func (r runner) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.dir
	cmd.Env = r.env
	return cmd
}

// errNothing is a command's answer that there is no such thing.
var errNothing = errors.New("git found nothing")

// Error is a failure of git, which says nothing about the files of a revision.
type Error struct{ error }

func (e Error) Unwrap() error { return e.error }

// run returns what a command prints, without the last line break.
func (r runner) run(ctx context.Context, args ...string) (string, error) {
	out, err := r.command(ctx, args...).Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return strings.TrimSuffix(string(out), "\n"), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case !exited:
		return "", Error{fmt.Errorf("cannot run git: %w", err)}
	case exit.ExitCode() == 1:
		return "", Error{errNothing}
	}
	return "", Error{fmt.Errorf("git: %s", oneLine(exit.Stderr))}
}

// oneLine turns what git wrote to its standard error into part of a message.
func oneLine(stderr []byte) string {
	text := strings.TrimPrefix(string(stderr), "fatal: ")
	return strings.Join(strings.Fields(text), " ")
}
