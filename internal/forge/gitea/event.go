package gitea

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "code.gitea.io/sdk/gitea"

	"github.com/lensgate/lensgate/internal/forge"
)

// EventName returns the name of a webhook's event, or "" if it is from another forge. header looks
// a header up. These servers send GitHub's headers too, so ask this first.
func EventName(header func(string) string) string {
	return cmp.Or(header("X-Forgejo-Event"), header("X-Gitea-Event"))
}

// ValidSignature reports whether a webhook was signed with a secret.
func ValidSignature(header func(string) string, body []byte, secret string) bool {
	signature, err := hex.DecodeString(cmp.Or(header("X-Forgejo-Signature"), header("X-Gitea-Signature")))
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return err == nil && secret != "" && hmac.Equal(signature, mac.Sum(nil))
}

// ErrOtherEvent is returned for an event of any other name.
var ErrOtherEvent = errors.New("not one that lensgate acts on")

// payload has the fields of every event that is read.
type payload struct {
	Action, Ref, Before, After string
	Commits                    []struct{ ID string } // newest first, and only the last few
	TotalCommits               int                   `json:"total_commits"`
	Changes                    struct{ Ref, Title, Body *struct{ From string } }
	Repository                 struct {
		FullName      string `json:"full_name"`
		DefaultBranch string `json:"default_branch"`
	}
	Pull  *api.PullRequest `json:"pull_request"`
	Issue struct {
		Number int
		Body   string
	}
	IsPull  bool `json:"is_pull"`
	Comment api.Comment
}

// ParseEvent reads the payload of a webhook or of a job. The head of a workflow_dispatch is not in it.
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
	case "pull_request", "pull_request_target", "pull_request_sync", "pull_request_label":
		e = p.pullRequest()
		e.NoSecrets = name != "pull_request_target" && e.Pull.Fork
	case "issue_comment", "pull_request_comment", "pull_request_review_comment":
		e = p.comment()
	default:
		return e, fmt.Errorf("the event %q is %w: push, pull_request, pull_request_target, issue_comment, workflow_dispatch",
			name, ErrOtherEvent)
	}
	e.Repository, e.DefaultBranch = p.Repository.FullName, p.Repository.DefaultBranch
	if e.Ignored == "" && (e.Kind == forge.Pushed || e.Kind == forge.Proposed) && !forge.IsCommit(e.Head) {
		return e, fmt.Errorf("the %s event's payload has no head commit", name)
	}
	return e, nil
}

func (p payload) push(kind forge.EventKind) forge.Event {
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	e := forge.Event{Kind: kind, Branch: branch, Head: forge.CommitOrNone(p.After), Before: forge.CommitOrNone(p.Before)}
	n := len(p.Commits)
	if n > 0 && n == p.TotalCommits {
		e.FirstCommit = forge.CommitOrNone(p.Commits[n-1].ID)
	}
	switch {
	case !isBranch && strings.HasPrefix(p.Ref, "refs/"):
		e.Ignored = p.Ref + " is not a branch, and a tag changes no code"
	case p.After != "" && strings.Trim(p.After, "0") == "":
		e.Ignored = "the branch " + branch + " was deleted"
	}
	return e
}

// pullActions are those after which the status may need another answer. A draft is marked ready by editing its title.
var pullActions = []string{"opened", "reopened", "synchronized", "label_updated", "label_cleared", "edited"}

func (p payload) pullRequest() forge.Event {
	pull := newPull(p.Pull)
	e := forge.Event{Kind: forge.Proposed, Pull: pull, Number: pull.Number, Head: pull.Head}
	// A job's payload, unlike a webhook's, may not say what was edited.
	sameBlocks := p.Changes.Body != nil && (&forge.Pull{Body: p.Changes.Body.From}).Blocks() == pull.Blocks()
	onlyProse := p.Action == "edited" && p.Changes.Ref == nil && p.Changes.Title == nil && sameBlocks
	if !slices.Contains(pullActions, p.Action) || onlyProse {
		e.Ignored = "the pull request was " + p.Action + ", which changes nothing to be reviewed"
	}
	return e
}

// comment is also for a reply in a thread, which the payload does not tell from any other comment.
func (p payload) comment() forge.Event {
	c := p.Comment
	comment := newRemark(c.ID, c.Poster, c.Body, c.Created, c.Updated).Comment(0)
	comment.ThreadUnknown = true
	described := forge.Pull{Body: p.Issue.Body}
	e := forge.Event{Kind: forge.Commented, Number: p.Issue.Number, Comment: &comment, Blocks: described.Blocks()}
	if p.Action != "created" || !p.IsPull || len(comment.Commands) == 0 || e.Number <= 0 {
		e.Ignored = "it is not a new /lensgate command on a pull request"
	}
	return e
}
