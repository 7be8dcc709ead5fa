//go:build unix

package cli_test

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/wirefreeze/wirefreeze/internal/testkit"
	"github.com/wirefreeze/wirefreeze/internal/testkit/servicekit"
)

const (
	githubRecipe        = ".github/workflows/wirefreeze.yml"
	githubServiceRecipe = ".github/workflows/wirefreeze-service.yml"
	gitlabRecipe        = ".gitlab-ci.yml"
	gitlabServiceRecipe = ".gitlab-ci.yml, with a service"
)

// recipe returns the block of docs/ci.md whose first line is a comment with a name.
func recipe(t *testing.T, name string) []byte {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "ci.md"))
	match := regexp.MustCompile("(?s)```\\w+\n(# " + regexp.QuoteMeta(name) + "\n.*?)```").FindSubmatch(page)
	if match == nil {
		t.Fatalf("docs/ci.md has no recipe %s: %v", name, err)
	}
	return match[1]
}

func decodeRecipe[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	if err := yaml.Unmarshal(text, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// ciJob is what a CI system would run for one job of a recipe.
type ciJob struct {
	install, script string
	env             map[string]string
	shallow         bool
	// premerged is set if a pull request is checked out with its target merged in.
	premerged bool
	// reports are the files that the CI system reads afterwards.
	reports []string
}

// expressions turns those of a workflow into the variables that a forge sets.
var expressions = strings.NewReplacer(
	"${{ secrets.", "${",
	"${{ github.event.before", "${CI_COMMIT_BEFORE_SHA",
	"${{ github.event.merge_group.base_sha", "${MERGE_GROUP_BASE",
	" }}", "}",
)

func githubJob(t *testing.T, name, id string) ciJob {
	t.Helper()
	workflow := decodeRecipe[struct {
		Env  map[string]string
		Jobs map[string]struct {
			Steps []struct {
				Run       string
				Env, With map[string]string
			}
		}
	}](t, recipe(t, name))
	steps := workflow.Jobs[id].Steps
	if len(steps) != 4 {
		t.Fatalf("want steps that check out, set up Go, install and run; got %v", steps)
	}
	job := ciJob{install: steps[2].Run, script: steps[3].Run, env: workflow.Env, shallow: steps[0].With["fetch-depth"] != "0", premerged: true}
	for key, value := range steps[3].Env {
		job.script = "export " + key + "=" + expressions.Replace(value) + "\n" + job.script
	}
	job.env["GITHUB_STEP_SUMMARY"], job.reports = "summary.md", []string{"summary.md"}
	return job
}

func gitlabJob(t *testing.T, name, id string) ciJob {
	t.Helper()
	jobs := decodeRecipe[map[string]struct {
		Extends   string
		Variables map[string]string
		Before    []string `yaml:"before_script"`
		Script    []string
		Artifacts struct{ Reports map[string]string }
	}](t, recipe(t, name))
	base := jobs[cmp.Or(jobs[id].Extends, id)]
	job := ciJob{
		install: strings.Join(base.Before, "\n"), script: strings.Join(jobs[id].Script, "\n"),
		env: base.Variables, shallow: base.Variables["GIT_DEPTH"] != "0",
	}
	for _, file := range base.Artifacts.Reports {
		job.reports = append(job.reports, file)
	}
	return job
}

// forge is a repository, and a runner for its jobs.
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
	f := &forge{t: t, repo: t.TempDir(), before: strings.Repeat("0", 40), env: map[string]string{
		"PATH": os.Getenv("PATH"), "HOME": t.TempDir(), "TMPDIR": t.TempDir(), "GORACE": "atexit_sleep_ms=0",
		"GIT_CONFIG_NOSYSTEM": "1", "CI_DEFAULT_BRANCH": "main",
	}}
	f.do(`git init -qb main; git config user.name Test; git config user.email test@example.com; git config maintenance.auto false
		echo 'syntax = "proto3"; message Order { int32 amount = 1; }' >shop.proto; git add .; git commit -qm Start`)
	return f
}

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
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != want {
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

// run runs a job in a new clone of a branch: as a push for main, as a merge group
// for queue, and else as a pull request. It returns the first group of a pattern that the log must match.
func (f *forge) run(job ciJob, branch string, want int, pattern string) string {
	f.t.Helper()
	dir, env, clone := f.t.TempDir(), map[string]string{}, "git clone -q"
	maps.Copy(env, job.env)
	env["GITHUB_EVENT_NAME"], env["CI_COMMIT_BEFORE_SHA"] = "push", f.before
	if branch == queue {
		env["GITHUB_EVENT_NAME"], env["MERGE_GROUP_BASE"] = "merge_group", f.do("git rev-parse main")
	} else if branch != "main" {
		env["GITHUB_EVENT_NAME"] = "pull_request"
		env["GITHUB_BASE_REF"], env["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] = "main", "main"
		if job.premerged {
			f.do("git checkout -qB pull main; git merge -q --no-ff --no-edit " + branch + "; git checkout -q main")
			branch = "pull"
		}
	}
	if job.shallow {
		clone += " --depth 1"
	} else if !job.premerged {
		clone += " --single-branch" // GitLab fetches only the pipeline's own ref.
	}
	f.shell(dir, clone+" --branch "+branch+" 'file://"+f.repo+"' .; git checkout -q --detach", nil, 0)
	log := f.shell(dir, job.script, env, want)
	for _, file := range job.reports {
		f.shell(dir, "test -s "+file, nil, 0)
	}
	match := regexp.MustCompile(pattern).FindStringSubmatch(log)
	if match == nil {
		f.t.Fatalf("the log does not match %s:\n%s", pattern, log)
	}
	return match[min(1, len(match)-1)]
}

const (
	breakTheField = `echo 'syntax = "proto3"; message Order { sint32 amount = 1; }' >shop.proto; `
	addAFile      = `echo 'syntax = "proto3"; message Refund { int32 amount = 1; }' >refund.proto; `
	commitAll     = `git add -A; git commit -qm Change; git checkout -q main; `
)

func TestRecipesPassActionlint(t *testing.T) {
	t.Parallel()
	for _, name := range []string{githubRecipe, githubServiceRecipe} {
		cmd := exec.CommandContext(t.Context(), testkit.NeedTool(t, "actionlint"), "-")
		cmd.Dir, cmd.Stdin = t.TempDir(), bytes.NewReader(recipe(t, name))
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", name, err, output)
		}
	}
}

func TestRecipesInstallFromGit(t *testing.T) {
	t.Parallel()
	f := newForge(t)
	f.do(`mkdir -p cmd/wirefreeze; echo 'module example.com/standin' >go.mod
		echo 'package main; func main() { print("tagged") }' >cmd/wirefreeze/main.go; ` + commitAll + `git tag v1.0.0; git rm -rq cmd; ` + commitAll)
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	f.env["WIREFREEZE_SOURCE"], f.env["GOCACHE"] = "file://"+f.repo, strings.TrimSpace(string(cache))
	f.do("go telemetry off") // Its child process would still be writing to HOME during the clean-up.
	for _, job := range []ciJob{
		githubJob(t, githubRecipe, "check"), githubJob(t, githubServiceRecipe, "check"), githubJob(t, githubServiceRecipe, "freeze"),
		gitlabJob(t, gitlabRecipe, "check"), gitlabJob(t, gitlabServiceRecipe, "check"),
	} {
		job.env["RUNNER_TEMP"], job.env["GOBIN"] = t.TempDir(), t.TempDir()
		f.run(ciJob{script: job.install + "\n\"$GOBIN/wirefreeze\"", env: job.env}, "main", 0, "tagged$")
	}
}

func TestRecipesWithoutAService(t *testing.T) {
	for name, job := range map[string]ciJob{"github": githubJob(t, githubRecipe, "check"), "gitlab": gitlabJob(t, gitlabRecipe, "check")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newForge(t)
			f.do("wirefreeze freeze; " + commitAll +
				"git checkout -qb behind; touch README; " + commitAll +
				"git checkout -qb unfrozen; " + addAFile + commitAll +
				"git checkout -qb hidden; " + breakTheField + "rm -r frozen; wirefreeze freeze; " + commitAll)
			f.run(job, "main", 0, "Passed")
			f.run(job, "unfrozen", 3, "Not frozen")
			f.run(job, "hidden", 1, "Order.amount changed from int32 to sint32")
			f.do(addAFile + "wirefreeze freeze; " + commitAll)
			f.run(job, "behind", 0, "Passed")

			// The break is not in the push's last commit.
			f.push(breakTheField + "rm -r frozen; wirefreeze freeze; " + commitAll + "touch NOTES; " + commitAll)
			f.run(job, "main", 1, "Order.amount changed from int32 to sint32")
			f.push("touch LICENSE; " + commitAll)
			f.run(job, "main", 0, "no break since")
			f.push("git config uploadpack.allowAnySHA1InWant true; git commit -q --amend -m Forced")
			f.run(job, "main", 0, "no break since")
		})
	}
}

func TestRecipesRunInAMergeQueue(t *testing.T) {
	t.Parallel()
	for _, name := range []string{githubRecipe, githubServiceRecipe} {
		workflow := decodeRecipe[struct{ On map[string]yaml.Node }](t, recipe(t, name))
		if _, triggers := workflow.On["merge_group"]; !triggers {
			t.Errorf("%s does not run on merge_group", name)
		}
	}
	f := newForge(t)
	f.do("wirefreeze freeze; " + commitAll)
	f.do("git checkout -qb " + queue + "; " + breakTheField + "rm -r frozen; wirefreeze freeze; " + commitAll)
	f.run(githubJob(t, githubRecipe, "check"), queue, 1, "Order.amount changed from int32 to sint32")
}

func TestRecipesWithAService(t *testing.T) {
	curl := func(token, call string) ciJob {
		return ciJob{script: "export WIREFREEZE_TOKEN=$" + token + "; set -- " + call + "\n" + string(recipe(t, "wirefreeze.sh")), shallow: true, premerged: true}
	}
	for name, jobs := range map[string]struct{ check, freeze ciJob }{
		"github": {githubJob(t, githubServiceRecipe, "check"), githubJob(t, githubServiceRecipe, "freeze")},
		"gitlab": {gitlabJob(t, gitlabServiceRecipe, "check"), gitlabJob(t, gitlabServiceRecipe, "freeze")},
		"curl":   {curl("WIREFREEZE_CHECK_TOKEN", "Check"), curl("WIREFREEZE_FREEZE_TOKEN", "Freeze")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			couldNotCheck := 2
			if name == "curl" {
				testkit.NeedTool(t, "curl")
				testkit.NeedTool(t, "jq")
				couldNotCheck = 1
			}
			const asAdmin = "WIREFREEZE_TOKEN=" + servicekit.AdminToken + " wirefreeze "
			f := newForge(t)
			f.env["WIREFREEZE_SERVER"] = serve(t, servicekit.SQLite(t), servicekit.AdminToken).url
			for _, role := range []string{"check", "freeze"} {
				printed := f.do(asAdmin + "token create " + role + " --contract shop --role " + role)
				f.env["WIREFREEZE_"+strings.ToUpper(role)+"_TOKEN"] = regexp.MustCompile(`wf_\S+`).FindString(printed)
			}
			f.do(asAdmin + "freeze --contract shop; git checkout -qb behind; touch README; " + commitAll +
				"git checkout -qb broken; " + breakTheField + commitAll + addAFile + commitAll)
			f.run(jobs.freeze, "main", 0, "/revisions/2")
			f.run(jobs.check, "behind", 0, "Passed: no wire changes")

			id := f.run(jobs.check, "broken", 1, `(?m)(?:^|approve )([0-9a-f]{8}) `)
			f.do("git merge -q --no-edit broken")
			f.run(jobs.freeze, "main", 1, "approv")
			f.do(asAdmin + "approve " + id + " --contract shop --reason 'Not deployed'")
			f.run(jobs.check, "broken", 0, "Passed: 1 breaking change")
			f.run(jobs.freeze, "main", 0, "/revisions/3")

			f.env["WIREFREEZE_CHECK_TOKEN"], jobs.check.reports = "wf_unknown", nil
			f.run(jobs.check, "broken", couldNotCheck, "token")
		})
	}
}

func TestRecipeForPreCommit(t *testing.T) {
	t.Parallel()
	manifest, err := os.ReadFile(filepath.Join(testkit.Root(), ".pre-commit-hooks.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	type hook struct{ ID, Entry string }
	offered := decodeRecipe[[]hook](t, manifest)[0]
	config := decodeRecipe[struct{ Repos []struct{ Hooks []hook } }](t, recipe(t, ".pre-commit-config.yaml"))
	if used := config.Repos[0].Hooks[0].ID; used != offered.ID {
		t.Fatalf("the page uses the hook %s, and the project offers %s", used, offered.ID)
	}
	f := newForge(t)
	f.do("wirefreeze freeze; " + offered.Entry)
	f.shell(f.repo, breakTheField+offered.Entry, nil, 1)
}
