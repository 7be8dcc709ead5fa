// Package git reads revisions of a repository without checking them out.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// Repository is a repository, seen from a folder in its work tree.
type Repository struct {
	dir string
	// prefix is that folder's path from the top.
	prefix  string
	shallow bool
	blobs   blobReader
}

// Open finds the repository around a folder. The caller must Close it.
func Open(ctx context.Context, dir string) (*Repository, error) {
	r := &Repository{dir: dir}
	out, err := r.run(ctx, "rev-parse", "--is-shallow-repository", "--show-prefix")
	if err != nil {
		return nil, err
	}
	shallow, prefix, _ := strings.Cut(out, "\n")
	r.prefix, r.shallow, r.blobs.cmd = prefix, shallow == "true", r.command(ctx, "cat-file", "--batch")
	return r, nil
}

// Close ends the process that reads files.
func (r *Repository) Close() { r.blobs.close() }

func (r *Repository) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.dir
	return cmd
}

// errNothing is a command's answer that there is no such thing.
var errNothing = errors.New("git found nothing")

func (r *Repository) run(ctx context.Context, args ...string) (string, error) {
	out, err := r.command(ctx, args...).Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return strings.TrimSuffix(string(out), "\n"), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case !exited:
		return "", fmt.Errorf("cannot run git: %w", err)
	case exit.ExitCode() == 1:
		return "", errNothing
	}
	return "", fmt.Errorf("git: %s", strings.Join(strings.Fields(string(bytes.TrimPrefix(exit.Stderr, []byte("fatal: ")))), " "))
}

// Resolve returns the commit that a name stands for.
func (r *Repository) Resolve(ctx context.Context, ref string) (string, error) {
	commit, err := r.commit(ctx, ref)
	if !errors.Is(err, errNothing) {
		return commit, err
	}
	branch := r.remoteBranch(ctx, ref)
	if _, err := r.commit(ctx, branch); err == nil {
		return "", fmt.Errorf("git has no revision %s here; did you mean %s?", ref, branch)
	}
	return "", fmt.Errorf("git has no revision %s here; if it is on the remote, fetch it with: %s", ref, r.fetchCommand(ctx, ref))
}

func (r *Repository) commit(ctx context.Context, ref string) (string, error) {
	return r.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
}

// remoteBranch returns REMOTE/BRANCH for either that or BRANCH.
func (r *Repository) remoteBranch(ctx context.Context, ref string) string {
	remotes, _ := r.run(ctx, "remote") // Without any, origin is as good a guess as another.
	for remote := range strings.FieldsSeq(remotes) {
		if strings.HasPrefix(ref, remote+"/") {
			return ref
		}
	}
	return "origin/" + ref
}

// fetchCommand names the branch, since a shallow clone follows only its own.
func (r *Repository) fetchCommand(ctx context.Context, ref string) string {
	command := "git fetch"
	if r.shallow {
		command += " --unshallow"
	}
	name, _, _ := strings.Cut(strings.ReplaceAll(ref, "^", "~"), "~")
	_, unknown := r.commit(ctx, name)
	remote, branch, _ := strings.Cut(r.remoteBranch(ctx, name), "/")
	isPlain := func(c rune) bool {
		return strings.ContainsRune("./_-", c) || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	isHash := len(name) >= 7 && strings.Trim(name, "0123456789abcdef") == ""
	switch {
	case unknown == nil || isHash || name == "" || strings.ContainsFunc(name, func(c rune) bool { return !isPlain(c) }):
		return command
	case branch == name:
		return fmt.Sprintf("%s %s %s:%s", command, remote, branch, branch)
	}
	return fmt.Sprintf("%s %s +%s:refs/remotes/%s", command, remote, branch, name)
}

// MergeBase returns the last commit that ref and the work tree share. During a
// merge, the work tree has what is being merged too.
func (r *Repository) MergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := r.Resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	args := []string{"merge-base", commit, "HEAD"}
	if merging, err := r.commit(ctx, "MERGE_HEAD"); err == nil {
		args = append(args, merging)
	}
	base, err := r.run(ctx, args...)
	switch {
	case errors.Is(err, errNothing) && r.shallow:
		return "", fmt.Errorf("this shallow clone lacks the commit that it shares with %s; fetch it with: git fetch --unshallow", ref)
	case errors.Is(err, errNothing):
		return "", fmt.Errorf("HEAD and %s have no commit in common", ref)
	}
	return base, err
}

// Mainline returns the commits that changed a .proto file, oldest first. Of a
// merge it follows the first parent: what a branch tried on its way was never
// released.
func (r *Repository) Mainline(ctx context.Context) ([]string, error) {
	if r.shallow {
		return nil, errors.New("this shallow clone lacks the history; fetch it with: git fetch --unshallow")
	}
	list, err := r.run(ctx, "rev-list", "--first-parent", "--reverse", "HEAD", "--", ":(top,icase)*.proto")
	return strings.Fields(list), err
}
