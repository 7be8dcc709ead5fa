package client

import (
	"cmp"

	api "github.com/wirefreeze/wirefreeze/internal/api/gen/wirefreeze/v1"
)

// Origin reads the variables of GitHub Actions or GitLab CI. Elsewhere it is empty.
func Origin(getenv func(string) string) *api.Origin {
	if repository := getenv("GITHUB_REPOSITORY"); repository != "" {
		origin := &api.Origin{
			Repository: repository,
			Commit:     getenv("GITHUB_SHA"),
			// On a pull request GITHUB_REF_NAME is "12/merge".
			Branch: cmp.Or(getenv("GITHUB_HEAD_REF"), getenv("GITHUB_REF_NAME")),
		}
		if server, run := getenv("GITHUB_SERVER_URL"), getenv("GITHUB_RUN_ID"); server != "" && run != "" {
			origin.CiUrl = server + "/" + repository + "/actions/runs/" + run
		}
		return origin
	}
	return &api.Origin{
		Repository: getenv("CI_PROJECT_PATH"),
		Commit:     getenv("CI_COMMIT_SHA"),
		CiUrl:      getenv("CI_JOB_URL"),
		Branch:     cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"), getenv("CI_COMMIT_REF_NAME")),
	}
}
