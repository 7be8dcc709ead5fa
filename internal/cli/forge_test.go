//go:build unix

package cli_test

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// forge stands in for GitHub or GitLab: it has a repository, and runs jobs on it.
type forge struct {
	t    *testing.T
	repo string
	env  map[string]string
	// before is the commit that main had before its last push, or zeros.
	before string
}

func newForge(t *testing.T) *forge {
	t.Helper()
	testkit.NeedTool(t, "bash")
	f := &forge{
		t:      t,
		repo:   t.TempDir(),
		before: strings.Repeat("0", 40),
		env: map[string]string{
			"PATH":                os.Getenv("PATH"),
			"HOME":                t.TempDir(),
			"TMPDIR":              t.TempDir(),
			"GORACE":              "atexit_sleep_ms=0",
			"GIT_CONFIG_NOSYSTEM": "1",
			"CI_DEFAULT_BRANCH":   "main",
		},
	}
	f.do(`git init -qb main
		git config user.name Test
		git config user.email test@example.com
		git config maintenance.auto false
		echo 'syntax = "proto3"; message Order { int32 amount = 1; }' >shop.proto
		git add .
		git commit -qm Start`)
	return f
}

// shell runs a script that must exit with the wanted code, and returns its output.
func (f *forge) shell(dir, script string, env map[string]string, want int) string {
	f.t.Helper()
	cmd := exec.CommandContext(f.t.Context(), "bash", "-ec", script)
	cmd.Dir = dir
	// The forge's values come last and win, so that its addresses replace the page's examples.
	for _, variables := range []map[string]string{env, f.env} {
		for key, value := range variables {
			cmd.Env = append(cmd.Env, key+"="+value)
		}
	}
	output, err := cmd.CombinedOutput()
	_, exited := errors.AsType[*exec.ExitError](err)
	couldNotRun := err != nil && !exited
	if couldNotRun || cmd.ProcessState.ExitCode() != want {
		f.t.Fatalf("%s\nwant exit code %d, got %v:\n%s", script, want, err, output)
	}
	return string(output)
}

// do runs a script in the repository.
func (f *forge) do(script string) string {
	f.t.Helper()
	return strings.TrimSpace(f.shell(f.repo, script, nil, 0))
}

// queue is the branch of a merge queue.
const queue = "gh-readonly-queue/main/pr-1"

// push runs a script that changes main, as one push.
func (f *forge) push(script string) {
	f.t.Helper()
	f.before = f.do("git rev-parse main")
	f.do(script)
}

// run runs a job in a new clone of a branch. The job's log must match a pattern.
// It returns the pattern's first group, or the whole match if there is no group.
func (f *forge) run(job ciJob, branch string, want int, pattern string) string {
	f.t.Helper()
	env := map[string]string{}
	maps.Copy(env, job.env)
	maps.Copy(env, f.eventVariables(branch))
	dir := f.checkOut(job, branch)
	log := f.shell(dir, job.script, env, want)
	for _, file := range job.reports {
		f.shell(dir, "test -s "+file, nil, 0)
	}
	match := regexp.MustCompile(pattern).FindStringSubmatch(log)
	if match == nil {
		f.t.Fatalf("the log does not match %s:\n%s", pattern, log)
	}
	if len(match) == 1 {
		return match[0]
	}
	return match[1]
}

// eventVariables describes the event that starts a job: a push for main, a merge
// group for the queue, and a pull request for any other branch.
func (f *forge) eventVariables(branch string) map[string]string {
	f.t.Helper()
	env := map[string]string{"CI_COMMIT_BEFORE_SHA": f.before}
	switch branch {
	case "main":
		env["GITHUB_EVENT_NAME"] = "push"
	case queue:
		env["GITHUB_EVENT_NAME"] = "merge_group"
		env["MERGE_GROUP_BASE"] = f.do("git rev-parse main")
	default:
		env["GITHUB_EVENT_NAME"] = "pull_request"
		env["GITHUB_BASE_REF"] = "main"
		env["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] = "main"
	}
	return env
}

// checkOut clones a branch as the job's CI system would, and returns the folder.
func (f *forge) checkOut(job ciJob, branch string) string {
	f.t.Helper()
	isPullRequest := branch != "main" && branch != queue
	if isPullRequest && job.premerged {
		f.do("git checkout -qB pull main; git merge -q --no-ff --no-edit " + branch + "; git checkout -q main")
		branch = "pull"
	}
	clone := "git clone -q --branch " + branch
	if job.shallow {
		clone += " --depth 1"
	} else if !job.premerged {
		clone += " --single-branch" // GitLab fetches only the pipeline's own ref.
	}
	dir := f.t.TempDir()
	f.shell(dir, clone+" 'file://"+f.repo+"' .; git checkout -q --detach", nil, 0)
	return dir
}
