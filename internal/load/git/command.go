package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/wirefreeze/wirefreeze/internal/load/source"
)

// runner starts git in a folder. See locate.
type runner struct {
	dir string
	env environment
	// top is the top of the work tree around dir. It is empty if there is none.
	top string
	// onWarning, if set, is called when a command succeeds with a complaint.
	onWarning func()
}

func (r runner) command(ctx context.Context, args ...string) *exec.Cmd {
	// Reading the index would otherwise start the program that a repository names as its monitor.
	args = append([]string{"-c", "core.fsmonitor=false"}, args...)
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.dir
	cmd.Env = r.env
	return cmd
}

// absolute resolves a path that git has printed.
func (r runner) absolute(name string) string { return source.Disk(resolved(r.dir)).Identity(name) }

// Error is a failure of git, which says nothing about the files of a revision.
type Error struct {
	message string
	// exitCode is 0 if git did not end by itself.
	exitCode int
	// silent is set if git gave no reason.
	silent bool
}

func (e *Error) Error() string { return e.message }

// exitedWithOne is true of a "no" from the commands that answer by their exit code.
func exitedWithOne(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.exitCode == 1
}

// isPlainNo is exitedWithOne without a complaint. Git also exits with 1 after some
// faults, such as a commit that it cannot read.
func isPlainNo(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.exitCode == 1 && failure.silent
}

// run returns what a command prints, without the last line break.
func (r runner) run(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	if err := r.pipe(ctx, nil, &out, args...); err != nil {
		return "", err
	}
	return strings.TrimSuffix(out.String(), "\n"), nil
}

// pipe runs a command to its end. It fails with an *Error, or with the context's.
func (r runner) pipe(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	var stderr strings.Builder
	cmd := r.command(ctx, args...)
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		if stderr.Len() > 0 && r.onWarning != nil {
			r.onWarning()
		}
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !exited:
		return &Error{message: fmt.Sprint("cannot run git: ", err)}
	}
	reason := oneLine(stderr.String())
	return &Error{message: "git: " + cmp.Or(reason, exit.Error()), exitCode: exit.ExitCode(), silent: reason == ""}
}

// oneLine turns what git wrote to its standard error into part of a message.
func oneLine(stderr string) string {
	text := strings.TrimPrefix(stderr, "fatal: ")
	return strings.Join(strings.Fields(text), " ")
}
