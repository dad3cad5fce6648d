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
)

// An Event is the little that matters of a webhook's payload.
type Event struct {
	Name          string `json:"name"`
	Ignored       string `json:"ignored,omitempty"` // why it calls for nothing
	Repository    string `json:"repository"`
	DefaultBranch string `json:"default_branch,omitempty"`

	Number  int      `json:"number,omitempty"` // of the pull request
	Pull    *Pull    `json:"pull,omitempty"`   // as it was then
	Comment *Comment `json:"comment,omitempty"`
	// Blocks has the fenced blocks of the description, as it was when Comment was written.
	Blocks string `json:"blocks,omitempty"`

	Branch      string `json:"branch,omitempty"` // pushed or dispatched to, or queued for
	Head        string `json:"head,omitempty"`
	Before      string `json:"before,omitempty"`       // where the head, or the queue, was
	FirstCommit string `json:"first_commit,omitempty"` // of a push
}

// The events that lensgate acts on.
const (
	Push              = "push"
	PullRequest       = "pull_request"
	PullRequestTarget = "pull_request_target"
	MergeGroup        = "merge_group"
	Dispatch          = "workflow_dispatch"
	IssueComment      = "issue_comment"
	// Comparison is no event of GitHub's: it asks for a review of Head against Before.
	Comparison = "comparison"
)

var (
	commitID    = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`)
	queueBranch = regexp.MustCompile(`/pr-(\d+)-[0-9a-f]+$`)
	// pullActions are those after which the check may need another answer.
	pullActions = []string{"opened", "reopened", "synchronize", "ready_for_review", "converted_to_draft", "labeled", "unlabeled", "edited", ""}
)

// ErrOtherEvent is returned for an event of any other name.
var ErrOtherEvent = errors.New("not one that lensgate acts on")

// IsCommit reports whether s is a whole commit id.
func IsCommit(s string) bool { return commitID.MatchString(s) && strings.Trim(s, "0") != "" }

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
	Comment *api.IssueComment
}

// ParseEvent reads a payload. The head of a workflow_dispatch is not in it.
func ParseEvent(name string, data []byte) (Event, error) {
	var p payload
	if err := json.Unmarshal(data, &p); err != nil {
		return Event{}, fmt.Errorf("the %s event's payload: %w", name, err)
	}
	e := Event{Name: name, Repository: p.Repository.FullName, DefaultBranch: p.Repository.DefaultBranch}
	if IsCommit(p.Before) {
		e.Before = p.Before
	}
	switch name {
	case Push, Dispatch:
		e.readPush(p)
	case PullRequest, PullRequestTarget:
		e.Pull = newPull(p.Pull)
		e.Number, e.Head = e.Pull.Number, e.Pull.Head
		if !slices.Contains(pullActions, p.Action) || p.Action == "edited" && p.Changes.Base == nil && (p.Changes.Body == nil || blocks(p.Changes.Body.From) == blocks(e.Pull.Body)) {
			e.Ignored = "the pull request was " + p.Action + ", which changes nothing to be reviewed"
		}
	case MergeGroup:
		e.Head, e.Before, e.Branch = p.Group.GetHeadSHA(), p.Group.GetBaseSHA(), strings.TrimPrefix(p.Group.GetBaseRef(), "refs/heads/")
		if m := queueBranch.FindStringSubmatch(p.Group.GetHeadRef()); m != nil {
			e.Number, _ = strconv.Atoi(m[1])
		}
		if cmp.Or(p.Action, "checks_requested") != "checks_requested" {
			e.Ignored = "the merge group was " + p.Action
		} else if !IsCommit(e.Before) {
			return e, fmt.Errorf("the %s event's payload has no base_sha", name)
		}
	case IssueComment:
		comment := newComment(p.Comment)
		e.Number, e.Comment, e.Blocks = p.Issue.Number, &comment, blocks(p.Issue.Body)
		if p.Action != "created" || len(p.Issue.Pull) <= len("null") || len(comment.Commands) == 0 {
			e.Ignored = "it is not a new /lensgate command on a pull request"
		}
	default:
		return e, fmt.Errorf("the event %q is %w: push, pull_request, pull_request_target, merge_group, workflow_dispatch, issue_comment", name, ErrOtherEvent)
	}
	if e.Ignored == "" && name != Dispatch && name != IssueComment && !IsCommit(e.Head) {
		return e, fmt.Errorf("the %s event's payload has no head commit", name)
	}
	return e, nil
}

func (e *Event) readPush(p payload) {
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	if e.Branch = branch; IsCommit(p.After) {
		e.Head = p.After
	}
	if len(p.Commits) > 0 && IsCommit(p.Commits[0].ID) {
		e.FirstCommit = p.Commits[0].ID
	}
	switch {
	case !isBranch && strings.HasPrefix(p.Ref, "refs/"):
		e.Ignored = p.Ref + " is not a branch, and a tag changes no code"
	case p.Deleted || e.Name == Push && p.After != "" && strings.Trim(p.After, "0") == "":
		e.Ignored = "the branch " + branch + " was deleted"
	case strings.HasPrefix(branch, "gh-readonly-queue/"):
		e.Ignored = "a merge queue's branch is reviewed on its merge_group event"
	}
}
