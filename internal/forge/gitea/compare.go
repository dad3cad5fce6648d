package gitea

import (
	"context"
	"slices"

	"github.com/lensgate/lensgate/internal/forge"
)

type comparedCommit struct {
	SHA     string
	Commit  struct{ Message string }
	Parents []parent
}

type parent struct{ SHA string }

// commitsAhead lists the commits that head has and base lacks, newest first.
func (c *Client) commitsAhead(ctx context.Context, base, head string) ([]comparedCommit, error) {
	var answer struct{ Commits []comparedCommit }
	err := c.get(ctx, "/compare/"+base+"..."+head+"?files=false&verification=false", &answer)
	return answer.Commits, err
}

// Compare implements [forge.Comparer]. The server does not name the merge base. It is a parent
// of the commits that it lists: of those that are not listed themselves, the latest.
func (c *Client) Compare(ctx context.Context, base, head string) (fork string, commits []forge.Commit, err error) {
	listed, err := c.commitsAhead(ctx, base, head)
	if err != nil {
		return "", nil, err
	}
	if len(listed) == 0 {
		fork, err = c.ifAncestor(ctx, head, base)
		return fork, nil, err
	}
	own := map[string]bool{}
	for _, commit := range slices.Backward(listed) {
		own[commit.SHA] = true
		commits = append(commits, forge.Commit{ID: commit.SHA, Message: commit.Commit.Message})
	}
	var shared []string
	for _, commit := range listed {
		for _, parent := range commit.Parents {
			if !own[parent.SHA] && !slices.Contains(shared, parent.SHA) {
				shared = append(shared, parent.SHA)
			}
		}
	}
	if len(shared) == 0 {
		return "", nil, nil
	}
	fork = shared[0]
	for _, other := range shared[1:] { // the base was merged in
		behind, err := c.commitsAhead(ctx, other, fork)
		if err != nil {
			return "", nil, err
		}
		if len(behind) == 0 {
			fork = other
		}
	}
	return fork, commits, nil
}

// ifAncestor returns a commit if another is or descends from it, and else "". The server also lists
// no commits for two that share no history, which must not be taken for an empty change.
func (c *Client) ifAncestor(ctx context.Context, commit, other string) (string, error) {
	later, err := c.commitsAhead(ctx, commit, other)
	isChild := func(listed comparedCommit) bool { return slices.Contains(listed.Parents, parent{commit}) }
	if commit == other || slices.ContainsFunc(later, isChild) {
		return commit, nil
	}
	return "", err
}
