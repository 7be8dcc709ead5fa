//go:build unix

package cli_test

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/wirefreeze/wirefreeze/internal/testkit"
)

// The names of the recipes in docs/ci.md.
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
	if err != nil {
		t.Fatal(err)
	}
	block := regexp.MustCompile("(?s)```\\w+\n(# " + regexp.QuoteMeta(name) + "\n.*?)```")
	match := block.FindSubmatch(page)
	if match == nil {
		t.Fatalf("docs/ci.md has no recipe %s", name)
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

// expressions turns a GitHub workflow's expressions into the variables that forge sets.
var expressions = strings.NewReplacer(
	"${{ secrets.", "${",
	"${{ github.event.before", "${CI_COMMIT_BEFORE_SHA",
	"${{ github.event.merge_group.base_sha", "${MERGE_GROUP_BASE",
	" }}", "}",
)

// githubWorkflow is the part of a GitHub workflow that the tests read.
type githubWorkflow struct {
	On   map[string]yaml.Node
	Env  map[string]string
	Jobs map[string]struct{ Steps []githubStep }
}

type githubStep struct {
	Run       string
	Env, With map[string]string
}

func githubJob(t *testing.T, name, id string) ciJob {
	t.Helper()
	workflow := decodeRecipe[githubWorkflow](t, recipe(t, name))
	steps := workflow.Jobs[id].Steps
	if len(steps) != 4 {
		t.Fatalf("want steps that check out, set up Go, install and run; got %v", steps)
	}
	checkout, install, last := steps[0], steps[2], steps[3]
	var exports string
	for key, value := range last.Env {
		exports += "export " + key + "=" + expressions.Replace(value) + "\n"
	}
	const summary = "summary.md"
	workflow.Env["GITHUB_STEP_SUMMARY"] = summary
	return ciJob{
		install:   install.Run,
		script:    exports + last.Run,
		env:       workflow.Env,
		shallow:   checkout.With["fetch-depth"] != "0",
		premerged: true,
		reports:   []string{summary},
	}
}

// gitlabEntry is the part of a job in .gitlab-ci.yml that the tests read.
type gitlabEntry struct {
	Extends   string
	Variables map[string]string
	Before    []string `yaml:"before_script"`
	Script    []string
	Artifacts struct{ Reports map[string]string }
}

func gitlabJob(t *testing.T, name, id string) ciJob {
	t.Helper()
	entries := decodeRecipe[map[string]gitlabEntry](t, recipe(t, name))
	entry := entries[id]
	template := entries[cmp.Or(entry.Extends, id)]
	return ciJob{
		install: strings.Join(template.Before, "\n"),
		script:  strings.Join(entry.Script, "\n"),
		env:     template.Variables,
		shallow: template.Variables["GIT_DEPTH"] != "0",
		reports: slices.Collect(maps.Values(template.Artifacts.Reports)),
	}
}

// curlJob runs the shell recipe for one call, with the token in a variable.
func curlJob(t *testing.T, tokenVariable, call string) ciJob {
	t.Helper()
	preamble := "export WIREFREEZE_TOKEN=$" + tokenVariable + "; set -- " + call + "\n"
	return ciJob{script: preamble + string(recipe(t, "wirefreeze.sh")), shallow: true, premerged: true}
}
