package git

import (
	"context"
	"fmt"
	"regexp"
	"strings"
)

const unshallowAdvice = "fetch it with: git fetch --unshallow"

// remoteBranch returns REMOTE/BRANCH for either that or BRANCH.
func (r *Repository) remoteBranch(ctx context.Context, ref string) string {
	remotes, _ := r.run(ctx, "remote") // This only words advice, and origin is a good guess.
	for remote := range strings.FieldsSeq(remotes) {
		if strings.HasPrefix(ref, remote+"/") {
			return ref
		}
	}
	return "origin/" + ref
}

var (
	// plainName needs no quotes in a shell.
	plainName  = regexp.MustCompile(`^[\w./-]+$`)
	commitHash = regexp.MustCompile(`^[0-9a-f]{7,}$`)
)

func shellWord(word string) string {
	if plainName.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// fetchCommand returns the command that fetches a missing revision. It names the
// branch where it can, since a shallow clone follows only its own.
func (r *Repository) fetchCommand(ctx context.Context, ref string) string {
	command := "git fetch"
	if r.shallow {
		command += " --unshallow"
	}
	name := ref
	if end := strings.IndexAny(ref, "~^"); end >= 0 {
		name = ref[:end]
	}
	if !plainName.MatchString(name) || commitHash.MatchString(name) {
		return command
	}
	if _, err := r.commit(ctx, name); err == nil {
		return command // The branch is here, and only its past is missing.
	}
	remote, branch, _ := strings.Cut(r.remoteBranch(ctx, name), "/")
	if branch == name {
		return fmt.Sprintf("%s %s %s:%s", command, remote, branch, branch)
	}
	return fmt.Sprintf("%s %s +%s:refs/remotes/%s", command, remote, branch, name)
}
