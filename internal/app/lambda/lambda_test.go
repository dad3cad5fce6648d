//go:build linux

package lambda

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/spend"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/report"
)

const quick = "profile: quick\n"

func TestOnDemand(t *testing.T) {
	f := newFleet(t, byMarks)
	f.repository(shop, quick+"exclude: [b.go]\n")
	f.repository("example/other", "")
	f.propose(shop, 7, "a.go", bug, "b.go", "b\n")
	f.propose("example/other", 8, "b.go", "b\n")
	fn := f.function()

	a := fn.ask(object{"repository": shop, "pull_request": 7})
	assert.Equal(t, "answer", fmt.Sprint(a.Status, " ", a.Verdict, " ", a.Gate.Decision, " ", a.Usage.Calls, " ", a.Location), "done needs_work hold 2 s3://reviews/fleet/reports/"+a.ID+".json")
	f.checked("failure", "Broken")
	page, _ := f.store.Get(t.Context(), journal.PageKey(a.ID))
	assert.Contains(t, string(page), "Broken", `<div class="row add`)
	response, err := http.Get(a.URL)
	f.must(err)
	stored, _ := io.ReadAll(response.Body)
	_ = response.Body.Close()
	assert.Contains(t, string(stored), a.ID, "excluded: matches b.go")

	// The same warm process sees nothing of the first repository's config, or its files.
	warm := fmt.Sprint(fn.pids())
	assert.Equal(t, "calls for another repository", fn.ask(object{"repository": "example/other", "pull_request": 8}).Usage.Calls, 5)
	left, _ := os.ReadDir(fn.temp)
	assert.Equal(t, "process and leftovers", fmt.Sprint(fn.pids(), len(left)), warm+" 0")

	head := f.SetPull(7, nil)["head"].(object)["sha"]
	calls, checks := len(f.model.Readings()), f.LastCheck()["id"]
	dry := fn.ask(object{"repository": shop, "base": "main", "head": head, "lenses": []string{"tests", "security"}, "dry_run": true})
	assert.Equal(t, "a dry run", fmt.Sprint(dry.Plan.Calls, dry.Verdict, len(f.model.Readings())-calls), "20")
	assert.Equal(t, "two commits", fn.ask(object{"repository": shop, "base": "main", "head": head, "files": []string{"./a.go"}}).Verdict, report.NeedsWork)
	assert.Equal(t, "neither makes a check", f.LastCheck()["id"], checks)

	patch := "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-x\n+" + bug
	f.must(f.store.Put(t.Context(), "patches/p.diff", []byte(patch)))
	for _, where := range []string{patch, "s3://reviews/fleet/patches/p.diff"} {
		assert.Equal(t, "a patch", fn.ask(object{"patch": where}).Verdict, report.NeedsWork)
	}

	started := fn.ask(object{"patch": patch, "async": true})
	refused := fn.ask(object{"patch": "no\npatch\n", "async": true})
	assert.Equal(t, "before the work", fn.ask(object{"status": started.Job}).Status, "running")
	fn.drain()
	done := fn.ask(object{"status": started.Job})
	assert.Equal(t, "after it", fmt.Sprint(done.Status, " ", done.Gate.Decision, " ", done.URL != ""), "done hold true")
	assert.Contains(t, fn.ask(object{"status": refused.Job}).Error, "not a patch")

	for _, c := range []struct {
		event object
		want  string
	}{
		{object{}, "give exactly one of"},
		{object{"repository": "../x", "pull_request": 7}, "repository: "},
		{object{"repository": "example/..", "pull_request": 7}, "repository: "},
		{object{"repository": "stranger/shop", "pull_request": 7}, "LENSGATE_REPOSITORIES"},
		{object{"repository": shop, "pull_request": "7"}, "pull_request: want int"},
		{object{"repository": shop, "pull": 7}, `unknown field "pull"`},
		{object{"repository": shop, "head": head}, "base and head"},
		{object{"repository": shop, "base": "mian", "head": head}, `base: the repository has no "mian"`},
		{object{"patch": patch, "lenses": []string{"speling"}}, `unknown lens "speling"`},
		{object{"patch": patch, "files": []string{"../a"}}, "files: "},
		{object{"patch": "s3://another/patches/p.diff"}, "patch: want"},
		{object{"patch": "s3://reviews/fleet/patches/../reports/x.json"}, "patch: want"},
		{object{"status": "20200101-000000-nosuch"}, "status: no job"},
	} {
		assert.Contains(t, fmt.Sprint(fn.invoke(c.event, &answer{})), c.want)
	}
	assert.Contains(t, fn.logged(), `"msg":"job"`, `"CloudWatchMetrics"`)
}

func TestWebhooks(t *testing.T) {
	f := newFleet(t, byMarks)
	f.repository(shop, quick)
	opened, fn, other := f.propose(shop, 7, "a.go", bug), f.function(), f.function()

	for want, statuses := range map[int][]int{
		401: {
			fn.deliver("pull_request", opened, object{"headers": object{"x-github-event": "pull_request"}}),
			fn.deliver("pull_request", opened, object{"body": string(opened) + " "}),
			f.function("LENSGATE_SECRET=").deliver("pull_request", opened, nil),
		},
		200: {fn.deliver("ping", []byte(`{"zen": "x"}`), nil), fn.deliver("star", []byte(`{}`), nil)},
		403: {fn.deliver("pull_request", []byte(strings.ReplaceAll(string(opened), shop, "stranger/shop")), nil)},
		202: {
			fn.deliver("pull_request", opened, nil),
			fn.deliver("pull_request", opened, object{"body": base64.StdEncoding.EncodeToString(opened), "isBase64Encoded": true}),
		},
	} {
		for _, status := range statuses {
			assert.Equal(t, "status", status, want)
		}
	}
	together := func() {
		var wg sync.WaitGroup
		wg.Go(func() { fn.poll() })
		wg.Go(func() { other.poll() })
		wg.Wait()
		assert.Equal(t, "messages left", fn.drain(), 0)
	}
	together()
	f.checked("failure", "Broken")
	assert.Equal(t, "reviews of one delivery made twice", len(f.state(shop, 7).Reviews), 1)

	command := f.payload("issue_comment", f.Comment(7, "maintainer", "/lensgate review fresh"))
	fn.deliver("issue_comment", command, nil)
	fn.deliver("issue_comment", command, nil)
	together()
	assert.Equal(t, "calls, after a command made twice", len(f.model.Readings()), 2)
	fn.deliver("issue_comment", f.payload("issue_comment", f.Comment(7, "maintainer", "/lensgate waive "+f.state(shop, 7).Latest().Findings[0].ID+" it is known")), nil)
	fn.drain()
	f.checked("success", "Waived by maintainer")

	author := f.authors[shop]
	author.Git("checkout", "--quiet", "main")
	before, after := strings.TrimSpace(author.Git("rev-parse", "HEAD")), author.Commit("c.go", bug)
	author.Git("push", "--quiet", "origin", "main")
	fn.deliver("push", f.payload("push", object{"ref": "refs/heads/main", "before": before, "after": after, "deleted": false}), nil)
	fn.drain()
	f.checked("failure", "c.go")

	// A personal token, here from SSM, cannot make a check run, so it sets a status.
	_, err := ssm.NewFromConfig(f.aws).PutParameter(t.Context(), &ssm.PutParameterInput{
		Name: aws.String("/lensgate/worker"), Type: "SecureString", Value: aws.String(`{"GITHUB_TOKEN": "` + githubtest.UserToken + `"}`),
	})
	f.must(err)
	fn.deliver("pull_request", f.propose(shop, 9, "d.go", bug), nil)
	f.function("LENSGATE_SECRET=/lensgate/worker").drain()
	states, _ := f.States(f.SetPull(9, nil)["head"].(object)["sha"].(string), "lensgate")
	assert.Equal(t, "statuses", fmt.Sprint(states), "[pending failure]")
}

func TestAReviewContinuesPastTheDeadlineAndPaysForNoCallTwice(t *testing.T) {
	f := newFleet(t, func(c *modeltest.Call) {
		if c.Nth == 3 { // it ends after calls stop starting, at two thirds of the time
			time.Sleep(16500 * time.Millisecond)
		}
		byMarks(c)
	})
	f.repository(shop, quick+"budget: {call_tokens: 1}\n")
	var files []string
	for i := range 8 {
		files = append(files, fmt.Sprintf("f%d.go", i), fmt.Sprint(i, bug))
	}
	fn := f.function("AWS_LAMBDA_FUNCTION_TIMEOUT=24")
	fn.deliver("pull_request", f.propose(shop, 7, files...), nil)
	fn.poll()
	assert.Equal(t, "after one invocation", fmt.Sprint(f.LastCheck()["status"], " ", len(f.state(shop, 7).Reviews)), "in_progress 0")
	fn.drain()

	f.checked("failure")
	reviews, prompts := f.state(shop, 7).Reviews, map[string]int{}
	for _, call := range f.model.Readings() {
		// On a slow machine the third is cut off, and so is not a finished call.
		if prompts[call.Prompt]++; prompts[call.Prompt] > 1 && call.Prompt != f.model.Readings()[2].Prompt {
			t.Errorf("a call of %s was made again", call.Lens)
		}
	}
	assert.Equal(t, "reviews, findings, distinct calls, checks", fmt.Sprint(len(reviews), len(reviews[0].Findings), len(prompts), f.LastCheck()["id"]), "1 8 9 1")
	rows, err := (&spend.Accounts{Store: f.store}).Usage(t.Context(), time.Now().UTC().Format("2006-01"))
	f.must(err)
	if len(f.model.Readings()) == len(prompts) {
		assert.Equal(t, "the accounts", fmt.Sprintf("%d %.6f %v", rows[0].Reviews, rows[0].CostUSD, rows[0].ReservedUSD), fmt.Sprintf("1 %.6f 0", reviews[0].Usage.CostUSD))
	}
}

func TestANewerHeadStopsTheReviewOfAnOlderOne(t *testing.T) {
	f := newFleet(t, func(c *modeltest.Call) {
		if c.Nth == 1 {
			<-c.Request.Context().Done()
		}
		byMarks(c)
	})
	f.repository(shop, quick)
	older, newer := f.function(), f.function()
	first := f.propose(shop, 7, "a.go", bug)
	older.deliver("pull_request", first, nil)
	var wg sync.WaitGroup
	wg.Go(func() { older.poll() })
	assert.Equal(t, "the older is under way", assert.Eventually(func() bool { return len(f.model.Readings()) == 1 }), true)
	newer.deliver("pull_request", f.propose(shop, 7, "a.go", "fine\n"), nil)
	newer.deliver("pull_request", first, nil) // out of order
	newer.drain()
	wg.Wait()
	f.checked("success")
	assert.Contains(t, f.state(shop, 7).Reviews[0].Failure, "superseded")
	assert.Equal(t, "calls", len(f.model.Readings()), 2)
}

func TestAMessageThatKeepsFailingEndsAsAFailedReview(t *testing.T) {
	var fn *function
	f := newFleet(t, func(*modeltest.Call) { fn.kill() })
	f.repository(shop, quick)
	fn = f.function()
	fn.deliver("pull_request", f.propose(shop, 7, "a.go", "a\n"), nil)
	fn.drain()
	f.checked("failure", "FAILED REVIEW", "gave up after 3 attempts")
	assert.Equal(t, "checks, so none is left running", f.LastCheck()["id"], 1)
	assert.Contains(t, f.state(shop, 7).Latest().Failure, "gave up")
}

func TestPastAFleetCapTheCheckSaysWhichAndWhen(t *testing.T) {
	f := newFleet(t, byMarks)
	f.repository(shop, quick+"model: {input_price: 0, output_price: 0}\n") // which must not get it under the cap
	fn := f.function("LENSGATE_REPOSITORY_DAILY_CAP=0.037")
	for i, conclusion := range []string{"success", "failure"} {
		fn.deliver("pull_request", f.propose(shop, 1+i, "a.go", fmt.Sprintln(i)), nil)
		assert.Equal(t, "messages", fn.drain(), 1)
		f.checked(conclusion)
	}
	f.checked("failure", "repository's daily spend cap", "It resets at "+time.Now().UTC().AddDate(0, 0, 1).Format(time.DateOnly))
	assert.Equal(t, "calls", len(f.model.Readings()), 1)
}
