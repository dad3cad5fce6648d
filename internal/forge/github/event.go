package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	api "github.com/google/go-github/v60/github"

	"github.com/lensgate/lensgate/internal/forge"
)

var (
	// queueBranch has the base branch, the pull request and the commit that it was queued on.
	queueBranch = regexp.MustCompile(`(?:gh-readonly-queue/(.+))?/pr-(\d+)-([0-9a-f]+)$`)
	// pullActions are those after which the check may need another answer.
	pullActions = []string{
		"opened", "reopened", "synchronize", "ready_for_review", "converted_to_draft", "labeled", "unlabeled", "edited", "",
	}
)

// ErrOtherEvent is returned for an event of any other name.
var ErrOtherEvent = errors.New("not one that lensgate acts on")

// payload has the fields of every event that is read.
type payload struct {
	Action, Ref, Before, After string
	Deleted                    bool
	Commits                    []struct{ ID string }
	Changes                    struct {
		Base json.RawMessage
		Body *struct{ From string }
	}
	Repository struct {
		FullName      string `json:"full_name"`
		DefaultBranch string `json:"default_branch"`
	}
	Pull  *api.PullRequest `json:"pull_request"`
	Group *api.MergeGroup  `json:"merge_group"`
	Issue struct {
		Number int
		Body   string
		Pull   json.RawMessage `json:"pull_request"`
	}
	// Comment is of either kind, since one in a thread only has more fields.
	Comment *api.PullRequestComment
	Suite   checkSuite `json:"check_suite"`
	Run     struct {
		Suite checkSuite `json:"check_suite"`
		Head  string     `json:"head_sha"`
	} `json:"check_run"`
}

// checkSuite is read by hand, since go-github fails on the times in some of these payloads.
type checkSuite struct {
	Branch string `json:"head_branch"`
	Head   string `json:"head_sha"`
	Before string
}

// ParseEvent reads a payload. The head of a workflow_dispatch is not in it.
func ParseEvent(name string, data []byte) (forge.Event, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return forge.Event{}, fmt.Errorf("the %s event's payload: %w", name, err)
	}
	var e forge.Event
	switch name {
	case "push":
		e = p.push(forge.Pushed)
	case "workflow_dispatch":
		e = p.push(forge.Requested)
	case "pull_request", "pull_request_target":
		e = p.pullRequest()
		e.NoSecrets = name == "pull_request" && getsNoSecrets(e.Pull)
	case "merge_group":
		e = p.mergeGroup()
	case "issue_comment":
		e = p.comment(p.Issue.Number, p.Issue.Body, 0)
		if len(p.Issue.Pull) <= len("null") { // The comment is on a plain issue.
			e.Ignored = notACommand
		}
	case "pull_request_review_comment":
		e = p.comment(p.Pull.GetNumber(), p.Pull.GetBody(), cmp.Or(p.Comment.GetInReplyTo(), p.Comment.GetID()))
		e.NoSecrets = getsNoSecrets(newPull(p.Pull))
	case "check_run":
		e = p.rerun(p.Run.Suite)
	case "check_suite":
		e = p.rerun(p.Suite)
	default:
		return e, fmt.Errorf("the event %q is %w: push, pull_request, pull_request_target, merge_group, workflow_dispatch, "+
			"issue_comment, pull_request_review_comment, check_run, check_suite", name, ErrOtherEvent)
	}
	e.Repository, e.DefaultBranch = p.Repository.FullName, p.Repository.DefaultBranch
	switch {
	case e.Ignored != "" || e.Kind == forge.Requested || e.Kind == forge.Commented:
	case !forge.IsCommit(e.Head):
		return e, fmt.Errorf("the %s event's payload has no head commit", name)
	case e.Kind == forge.Queued && e.Before == "":
		return e, fmt.Errorf("the %s event's payload has no base_sha", name)
	}
	return e, nil
}

func getsNoSecrets(pull *forge.Pull) bool { return pull.Fork || pull.Author == "dependabot[bot]" }

func (p payload) push(kind forge.EventKind) forge.Event {
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	e := forge.Event{Kind: kind, Branch: branch, Head: forge.CommitOrNone(p.After), Before: forge.CommitOrNone(p.Before)}
	if len(p.Commits) > 0 {
		e.FirstCommit = forge.CommitOrNone(p.Commits[0].ID)
	}
	switch {
	case !isBranch && strings.HasPrefix(p.Ref, "refs/"):
		e.Ignored = p.Ref + " is not a branch, and a tag changes no code"
	case p.Deleted || kind == forge.Pushed && p.After != "" && strings.Trim(p.After, "0") == "":
		e.Ignored = "the branch " + branch + " was deleted"
	case strings.HasPrefix(branch, "gh-readonly-queue/"):
		e.Ignored = "a merge queue's branch is reviewed on its merge_group event"
	}
	return e
}

func blocks(body string) string { return (&forge.Pull{Body: body}).Blocks() }

func (p payload) pullRequest() forge.Event {
	pull := newPull(p.Pull)
	e := forge.Event{Kind: forge.Proposed, Pull: pull, Number: pull.Number, Head: pull.Head, Before: forge.CommitOrNone(p.Before)}
	sameBlocks := p.Changes.Body == nil || blocks(p.Changes.Body.From) == pull.Blocks()
	if !slices.Contains(pullActions, p.Action) || p.Action == "edited" && p.Changes.Base == nil && sameBlocks {
		e.Ignored = "the pull request was " + p.Action + ", which changes nothing to be reviewed"
	}
	return e
}

func (p payload) mergeGroup() forge.Event {
	e := forge.Event{Kind: forge.Queued, Head: p.Group.GetHeadSHA(), Before: forge.CommitOrNone(p.Group.GetBaseSHA())}
	e.Branch = strings.TrimPrefix(p.Group.GetBaseRef(), "refs/heads/")
	m := queueBranch.FindStringSubmatch(p.Group.GetHeadRef())
	if m != nil {
		e.Number, _ = strconv.Atoi(m[2])
	}
	if cmp.Or(p.Action, "checks_requested") != "checks_requested" {
		e.Ignored = "the merge group was " + p.Action
	}
	return e
}

const notACommand = "it is not a new /lensgate command on a pull request"

func (p payload) comment(number int, description string, thread int64) forge.Event {
	comment := newRemark(p.Comment).Comment(thread)
	e := forge.Event{Kind: forge.Commented, Number: number, Comment: &comment, Blocks: blocks(description)}
	if p.Action != "created" || len(comment.Commands) == 0 || number <= 0 {
		e.Ignored = notACommand
	}
	return e
}

// rerun reads the Re-run button as the event that made the check. For a fork, GitHub
// names neither the pull request nor a branch.
func (p payload) rerun(suite checkSuite) forge.Event {
	e := forge.Event{Kind: forge.Pushed, Rerun: true, Branch: suite.Branch, Head: cmp.Or(p.Run.Head, suite.Head)}
	m := queueBranch.FindStringSubmatch(e.Branch)
	switch {
	case p.Action != "rerequested":
		e.Ignored = "nobody asked for the check to be run again"
	case m != nil && m[1] != "":
		e.Kind = forge.Queued
		e.Branch = m[1]
		e.Before = forge.CommitOrNone(m[3])
		e.Number, _ = strconv.Atoi(m[2])
	case e.Branch == p.Repository.DefaultBranch:
		e.Before = forge.CommitOrNone(suite.Before)
	}
	return e
}
