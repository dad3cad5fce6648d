package forge

// TokenVariables names the environment variables that may hold a forge's token. A program that
// reads a change, or that runs its code, is not given them.
func TokenVariables() []string {
	return []string{"GITHUB_TOKEN", "GITLAB_TOKEN", "CI_JOB_TOKEN", "CI_REPOSITORY_URL", "GITEA_TOKEN", "FORGEJO_TOKEN"}
}
