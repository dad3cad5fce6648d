package app

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/state/journal"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/gitlabtest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
)

func remoteOf(t *testing.T, repo *gittest.Repo, origin, settings string) Remote {
	t.Helper()
	repo.Git("config", "remote.origin.url", origin)
	w, err := Open(t.Context(), Place{Dir: repo.Dir}, append(strings.Fields(settings), repo.Env...))
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	remote, err := w.Forge(t.Context(), w.name)
	if err != nil {
		t.Fatal(err)
	}
	return remote
}

// No request is made here: a client is only chosen.
func TestOriginIsMatchedOnlyWithServersThatTheUserNamed(t *testing.T) {
	const own = "GITLAB_TOKEN=t GITLAB_SERVER_URL=https://code.example/gitlab/"
	const forgejo = "GITLAB_TOKEN=t FORGEJO_TOKEN=t FORGEJO_SERVER_URL=https://code.example:3000"
	repo := gittest.New(t)
	for _, test := range []struct{ origin, settings, want string }{
		{"git@gitlab.com:a/b/c.git", "GITLAB_TOKEN=t", "*gitlab.Client gitlab.com a/b/c"},
		{"https://me:pw@GitLab.com:443/a/b/", "GITLAB_TOKEN=t GITHUB_TOKEN=t", "*gitlab.Client gitlab.com a/b"},
		{"git@gitlab.com:a/b.git", "GITHUB_TOKEN=t", "set GITLAB_TOKEN"},
		{"git@gitlab.com:a/b.git", "GITLAB_TOKEN=t GITLAB_HOST=code.example", "no forge"},
		{"git@code.example:a/b.git", "GITLAB_TOKEN=t GITLAB_HOST=code.example", "*gitlab.Client code.example a/b"},
		{"https://gitlab.com.example/a/b.git", "GITLAB_TOKEN=t", "no forge"},
		{"https://gitlab.com@code.example/a/b.git", "GITLAB_TOKEN=t", "no forge"},
		{"https://code.example/gitlab/a/b/c.git", own, "*gitlab.Client code.example a/b/c"},
		{"ssh://git@code.example:2222/a/b.git", own, "*gitlab.Client code.example a/b"},
		{"https://code.example/gitea/a/b.git", own, "no forge"},
		{"work:a/b.git", own + " GITLAB_REPOSITORY=a/b", "*gitlab.Client code.example a/b"},
		{"https://code.example:3000/a/b", forgejo, "*gitea.Client code.example:3000 a/b"},
		{"https://code.example/a/b", forgejo, "no forge"},
		{"https://code.example/a/b", "GITEA_SERVER_URL=https://code.example FORGEJO_TOKEN=t", "set GITEA_TOKEN"},
		{"https://code.example/a/b", "GITEA_TOKEN=t", "GITEA_SERVER_URL"},
		{"git@github.com:a/b.git", forgejo + " GITHUB_TOKEN=t", "*github.Client github.com a/b"},
		{"git@gitlab.com:a/b.git", "GITLAB_TOKEN=t GITHUB_TOKEN=t GITHUB_REPOSITORY=c/d", "*github.Client github.com c/d"},
	} {
		r := remoteOf(t, repo, test.origin, test.settings)
		assert.Contains(t, fmt.Sprintf("%s: %T %s %s. %s", test.origin, r.Forge, r.Host, r.Repository, r.Absent), test.want)
	}
}

func TestATerminalReadsAndWritesThreadsOnGitLab(t *testing.T) {
	s, ctx := gitlabtest.Start(t), t.Context()
	s.Author.Commit("a.go", "one\n")
	s.Author.Git("checkout", "--quiet", "-b", "topic")
	s.Author.Commit("a.go", "two\n")
	head := s.Propose(7, false)
	r := remoteOf(t, s.Author, s.URL+"/"+gitlabtest.Project+".git", "GITLAB_SERVER_URL="+s.URL+" GITLAB_TOKEN="+gitlabtest.Token)
	pull, err := r.Forge.LatestPull(ctx, "topic")
	if err == nil {
		err = r.Forge.Review(ctx, pull.Number, forge.Review{Commit: head, Remarks: []forge.LineRemark{{File: "a.go", Line: 1, Body: "Why?"}}})
	}
	if err != nil {
		t.Fatal(err)
	}
	threads, err := r.Forge.Threads(ctx, 7)
	assert.Equal(t, "the thread", fmt.Sprintln(threads[0].Line, threads[0].Remarks[0].Body, err), "1 Why? <nil>\n")
}

func TestATerminalFindsAMergeRequestInAStoreThatJobsShare(t *testing.T) {
	repo, dir, ctx := gittest.New(t), t.TempDir(), t.Context()
	repo.Git("remote", "add", "origin", "git@gitlab.com:group/sub/shop.git")
	w, err := Open(ctx, Place{Dir: repo.Dir, Store: dir}, repo.Env)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	for change, repository := range map[string]string{"#7": "gitlab:group/sub/shop", "topic": "sub/shop"} {
		name := map[string]string{"#7": journal.PullRequest(7), "topic": journal.Branch("topic")}[change]
		if err := journal.Open(w.Store, repository, name).Append(ctx, journal.Allowed{Reason: "a reason"}); err != nil {
			t.Fatal(err)
		}
		state, err := w.Engine(change).Journal.Load(ctx)
		assert.Equal(t, "the events of "+change, fmt.Sprint(len(state.Events), err), "1 <nil>")
	}
}
