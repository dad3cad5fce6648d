package action

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/forge/github"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/report"
)

func TestEveryExamplePayloadIsRead(t *testing.T) {
	s := githubtest.Start(t)
	for _, name := range []string{"push", "pull_request", "merge_group", "workflow_dispatch", "issue_comment", inThread, "check_run", "check_suite"} {
		assert.Equal(t, name+" has examples", len(s.Examples(name)) > 0, true)
		for i, payload := range s.Examples(name) {
			if event, err := github.ParseEvent(name, payload); err != nil || event.Repository == "" {
				t.Errorf("%s, example %d: %+v, %v", name, i, event, err)
			}
		}
	}
}

func TestABranchIsReviewedFromItsMergeBase(t *testing.T) {
	s := newSite(t)
	for i := range 4 {
		s.Author.Commit(fmt.Sprintf("f%d.go", i), "f\n")
	}
	first := s.push("a.go", bug)
	head := s.head
	s.Author.Git("checkout", "--quiet", "main")
	for range 70 { // further than the first deepening reaches
		s.Author.Git("commit", "--quiet", "--allow-empty", "--message", "The base moves on")
	}
	s.push("theirs.go", "t\n")
	s.Author.Git("checkout", "--quiet", "topic")
	s.head = head

	assert.Equal(t, "a new branch of five commits", s.run(1, "push", first).files(), "a.go f0.go f1.go f2.go f3.go")
	r := s.run(1, "push", s.push("b.go", "b\n"))
	s.checked("failure", "Broken", "1 still open")
	assert.Equal(t, "a second push", r.files(), "a.go b.go f0.go f1.go f2.go f3.go")

	s.Author.Git("reset", "--quiet", "--hard", "HEAD~2")
	amended := s.push("a.go", "fine\n")
	amended["before"] = strings.Repeat("1", 40)
	r = s.run(0, "push", amended)
	assert.Equal(t, "a forced push", r.files(), "a.go f0.go f1.go f2.go f3.go")
	assert.Contains(t, r.summary, "### Fixed\n\n- Broken")
	s.checked("success")
}

func TestAPushToTheDefaultBranchIsReviewedAsPushed(t *testing.T) {
	s := newSite(t)
	first := object{"ref": "refs/heads/main", "before": zeros, "after": s.head, "deleted": false}
	assert.Equal(t, "the first push", s.run(0, "push", first).files(), ".lensgate.yml README.md")

	s.Author.Git("checkout", "--quiet", "main")
	start := s.Author.Commit("a.go", bug, ".lensgate.yml", "review: {gate: never}")
	pushed := s.push("b.go", "b\n")
	assert.Equal(t, "two commits", s.run(1, "push", pushed).files(), ".lensgate.yml a.go b.go")

	pushed["before"], pushed["commits"] = strings.Repeat("1", 40), []object{{"id": start}, {"id": s.head}}
	assert.Equal(t, "with before gone", s.run(1, "push", pushed).files(), ".lensgate.yml a.go b.go")
	assert.Equal(t, "by hand", s.run(0, "workflow_dispatch", object{"ref": "refs/heads/main"}).files(), "b.go")
}

func TestEventsThatChangeNoCodeDoNothingAndSaySo(t *testing.T) {
	s := newSite(t)
	opened := s.propose("a.go", bug)
	for want, e := range map[string]struct {
		name   string
		fields object
	}{
		"a tag":       {"push", object{"ref": "refs/tags/v1", "after": s.head}},
		"was deleted": {"push", object{"ref": "refs/heads/old", "after": zeros, "deleted": true}},
		"was closed":  {"pull_request", object{"action": "closed", "pull_request": opened["pull_request"]}},
		"not a new":   {"issue_comment", s.Comment(number, "maintainer", "You could say:\n/lensgate allow it")},
	} {
		assert.Contains(t, s.run(0, e.name, e.fields).summary, "nothing to do", want)
	}
	s.calls(0)
	assert.Equal(t, "checks", len(s.LastCheck()), 0)
	assert.Contains(t, s.run(2, "pull_request", s.again(object{"state": "closed"})).log, "merged or closed")
	assert.Contains(t, s.run(2, "pull_request", opened, "GITHUB_EVENT_NAME=schedule").log, "not one that lensgate acts on")
}

func TestAPullRequestIsItsHeadAndNotTheTestMerge(t *testing.T) {
	lines := strings.Repeat("line\n", 30)
	s := newSite(t, "a.go", lines)
	s.Author.Git("checkout", "--quiet", "main")
	s.push("a.go", "added\non\nmain\n"+lines)
	s.Author.Git("checkout", "--quiet", "topic")
	s.SetPull(number, object{"title": "Speed up the cart", "body": "It is slow."})
	r := s.run(1, "pull_request", s.propose("a.go", lines+bug, "go.sum", "sum\n"))
	s.checked("failure", "/lensgate waive "+r.report.Findings[0].ID, "go.sum", "gpt-4.1, 2 calls")
	assert.Contains(t, fmt.Sprint(s.LastCheck()["annotations"]), "annotation_level:failure end_line:31", "path:a.go start_line:31")
	assert.Contains(t, s.lastPrompt(), "Pull request: Speed up the cart\nIt is slow.")
	assert.Lacks(t, r.log, "::error")
	assert.Contains(t, read(r.outputs["html"]), "The gate holds", `<div class="row add`, `data-new="31"`)
	assert.Contains(t, read(r.outputs["sarif"]), `"startLine": 31`)
	assert.Equal(t, "outputs", fmt.Sprint(r.outputs["verdict"], r.outputs["decision"], r.outputs["blockers"], r.outputs["files-skipped"], r.outputs["cost-usd"]),
		fmt.Sprint("needs_workhold11", r.report.Usage.CostUSD))

	// The same content is one declaration, whichever event brings it.
	s.run(1, "pull_request", s.again(nil))
	s.run(1, "push", object{"ref": "refs/heads/topic", "before": zeros, "after": s.head, "deleted": false})
	s.calls(1)
	s.run(1, "workflow_dispatch", object{"ref": "refs/heads/main"}, "INPUT_PULL_REQUEST=7")
	s.calls(1)
	s.checked("failure", "1 reused")

	// It needs no checkout at all.
	s.run(1, "pull_request", s.propose("b.go", "b\n"), "GITHUB_WORKSPACE="+t.TempDir(), "GITHUB_SERVER_URL=")
}

func TestAMergeGroupReportsWithThePullRequestsDecisions(t *testing.T) {
	s := newSite(t)
	id := s.run(1, "pull_request", s.propose("a.go", bug)).report.Findings[0].ID
	s.Author.Git("checkout", "--quiet", "-b", "gh-readonly-queue/main/pr-7-abc", "main")
	ahead := s.Author.Commit("ahead.go", "another change in the queue\n")
	s.push("a.go", bug)
	group := object{"action": "checks_requested", "merge_group": object{
		"head_sha": s.head, "head_ref": "refs/heads/gh-readonly-queue/main/pr-7-abc", "base_sha": ahead, "base_ref": "refs/heads/main",
	}}
	assert.Equal(t, "files", s.run(1, "merge_group", group).files(), "a.go")
	s.checked("failure")
	s.run(0, "issue_comment", s.Comment(number, "maintainer", "/lensgate waive "+id+" it is known"))
	s.run(0, "merge_group", group)
	s.checked("success", "it is known")
	s.gated("[pending failure pending success]")
	s.calls(1)
}

// The stand-in lists no more than 3,000 files, and has no diff to give.
func TestAChangePastGitHubsFileLimitsIsReadWhole(t *testing.T) {
	s := newSite(t)
	for _, n := range []int{301, 3001} {
		for i := range n {
			s.Author.Write(fmt.Sprintf("pkg/d%d/f%d.go", i%40, i), fmt.Sprintln(i, n))
		}
		r := s.run(0, "pull_request", s.propose())
		assert.Equal(t, "files read", r.report.Count(report.FileReviewed), n)
		assert.Equal(t, "rows in the job summary", strings.Count(r.summary, "| reviewed |"), n)
	}
	s.checked("success", "3001 reviewed", "more files are left to the stored report")
}

func TestConfigCanSkipAndTheCheckSaysWhy(t *testing.T) {
	s := newSite(t, ".lensgate.yml", "profile: quick\ngithub: {skip_drafts: true, skip_bots: true, skip_labels: [No Review]}")
	s.SetPull(number, object{"draft": true})
	s.run(0, "pull_request", s.propose("a.go", bug))
	s.checked("action_required", "skipped, because it is a draft")
	s.run(0, "pull_request", s.again(object{"draft": false, "user": object{"login": "renovate[bot]", "type": "Bot"}}))
	s.checked("skipped", "is a bot")
	s.calls(0)

	s.run(1, "pull_request", s.again(object{"user": object{"login": "author", "type": "User"}}))
	s.run(0, "pull_request", s.again(object{"labels": []object{{"name": "no review"}}}))
	s.checked("skipped", "has the label", "passes over review", "Broken")

	// What a person asked for is read, and gates.
	s.run(1, "issue_comment", s.Comment(number, "maintainer", "/lensgate review"))
	s.run(1, "pull_request", s.again(nil))
	s.checked("failure")
}

func TestOutsideARunnerItIsADryRun(t *testing.T) {
	binary, err := program()
	if err != nil {
		t.Fatal(err)
	}
	repo := gittest.New(t)
	repo.Commit("a.go", "a\n")
	repo.Commit("b.go", "b\n")
	cmd := exec.Command(binary)
	cmd.Dir, cmd.Env = repo.Dir, repo.Env
	out, err := cmd.CombinedOutput()
	assert.Equal(t, "error", err, nil)
	assert.Contains(t, string(out), "Not on a GitHub Actions runner", "planned  b.go", "5 calls")
	_, err = os.Stat(repo.Dir + "/.git/lensgate")
	assert.Equal(t, "nothing is stored", os.IsNotExist(err), true)
}
