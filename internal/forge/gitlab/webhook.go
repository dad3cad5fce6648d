package gitlab

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lensgate/lensgate/internal/forge"
)

// EventHeader names the kind of a delivery.
const EventHeader = "X-Gitlab-Event"

// ValidDelivery reports whether a delivery comes from a webhook with some secret. A signing
// token, which starts with whsec_, must have signed it. Any other secret is sent as it is.
func ValidDelivery(header http.Header, body []byte, secret string, now time.Time) bool {
	encoded, signs := strings.CutPrefix(secret, "whsec_")
	if !signs {
		got, want := sha256.Sum256([]byte(header.Get("X-Gitlab-Token"))), sha256.Sum256([]byte(secret))
		return secret != "" && hmac.Equal(got[:], want[:])
	}
	const tolerance = 5 * time.Minute
	stamp := header.Get("Webhook-Timestamp")
	key, keyErr := base64.StdEncoding.DecodeString(encoded)
	seconds, stampErr := strconv.ParseInt(stamp, 10, 64)
	if keyErr != nil || len(key) == 0 || stampErr != nil || now.Sub(time.Unix(seconds, 0)).Abs() > tolerance {
		return false
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(header.Get("Webhook-Id") + "." + stamp + "."))
	mac.Write(body)
	want := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	return slices.ContainsFunc(strings.Fields(header.Get("Webhook-Signature")), func(got string) bool {
		return hmac.Equal([]byte(got), []byte(want))
	})
}

// delivery has the fields of every event that is read.
type delivery struct {
	Ref, Before, After string
	Commits            []struct{ ID string }
	User               struct{ Username string }
	Project            struct {
		Path          string `json:"path_with_namespace"`
		DefaultBranch string `json:"default_branch"`
	}
	Object  deliveredObject `json:"object_attributes"`
	Labels  []struct{ Title string }
	Changes map[string]struct{ Previous json.RawMessage }
	// MergeRequest is what a note or a pipeline belongs to, if it is one.
	MergeRequest struct {
		IID         int
		Description string
	} `json:"merge_request"`
}

// A deliveredObject is a merge request, a note or a pipeline.
type deliveredObject struct {
	ID     int64
	Action string

	IID                       int
	Title, Description, State string
	Draft                     bool
	OldRev                    string
	SourceBranch              string              `json:"source_branch"`
	TargetBranch              string              `json:"target_branch"`
	SourceProject             int64               `json:"source_project_id"`
	TargetProject             int64               `json:"target_project_id"`
	LastCommit                struct{ ID string } `json:"last_commit"`

	Note, Type string
	System     bool
	Created    string `json:"created_at"`

	Status, SHA string
	Tag         bool
	Source      any // of a pipeline, what started it; of a merge request, a project
}

// ParseEvent reads a delivery. One of a kind that calls for nothing is ignored, and no error.
func ParseEvent(name string, data []byte) (forge.Event, error) {
	read := map[string]func(delivery) (forge.Event, error){
		"Push Hook": delivery.push, "Merge Request Hook": delivery.mergeRequest, "Pipeline Hook": delivery.pipeline,
		"Note Hook": delivery.note, "Confidential Note Hook": delivery.note,
	}[name]
	if read == nil {
		return forge.Event{Ignored: "lensgate acts on pushes, merge requests, comments and pipelines"}, nil
	}
	var d delivery
	if err := json.Unmarshal(data, &d); err != nil {
		return forge.Event{}, fmt.Errorf("the payload of the %s: %w", name, err)
	}
	e, err := read(d)
	if err != nil {
		return e, fmt.Errorf("the payload of the %s %w", name, err)
	}
	e.Repository, e.DefaultBranch = d.Project.Path, d.Project.DefaultBranch
	return e, nil
}

// missing returns an error that completes the sentence "the payload …".
func missing(what string) error { return fmt.Errorf("has no %s", what) }

func (d delivery) push() (forge.Event, error) {
	branch, isBranch := strings.CutPrefix(d.Ref, "refs/heads/")
	e := forge.Event{Kind: forge.Pushed, Branch: branch, Head: forge.CommitOrNone(d.After), Before: forge.CommitOrNone(d.Before)}
	if len(d.Commits) > 0 {
		e.FirstCommit = forge.CommitOrNone(d.Commits[0].ID)
	}
	switch {
	case !isBranch:
		e.Ignored = "what was pushed is not a branch"
	case d.After != "" && strings.Trim(d.After, "0") == "":
		e.Ignored = "the branch " + branch + " was deleted"
	case e.Head == "":
		return e, missing("head commit")
	}
	return e, nil
}

func (d delivery) mergeRequest() (forge.Event, error) {
	o := d.Object
	pull := &forge.Pull{
		Number: o.IID, Title: o.Title, Body: o.Description, Draft: o.Draft, Fork: o.SourceProject != o.TargetProject,
		Closed: isClosed(o.State), Merged: o.State == "merged",
		Head: forge.CommitOrNone(o.LastCommit.ID), Branch: o.SourceBranch, Base: o.TargetBranch,
	}
	for _, label := range d.Labels {
		pull.Labels = append(pull.Labels, label.Title)
	}
	e := forge.Event{Kind: forge.Proposed, Pull: pull, Number: o.IID, Head: pull.Head, Before: forge.CommitOrNone(o.OldRev)}
	opened := o.Action == "open" || o.Action == "reopen"
	matters := opened || o.Action == "update" && (e.Before != "" || d.changesTheGate(pull))
	switch {
	case !matters || pull.Closed:
		e.Ignored = fmt.Sprintf("the merge request's %.30s changes nothing to be reviewed", cmp.Or(o.Action, "event"))
	case e.Head == "" || e.Number <= 0:
		return e, missing("head commit, or no number")
	}
	return e, nil
}

// changesTheGate reports whether an update with no new commit may call for another answer.
func (d delivery) changesTheGate(pull *forge.Pull) bool {
	for _, field := range []string{"target_branch", "labels", "draft"} {
		if _, changed := d.Changes[field]; changed {
			return true
		}
	}
	description, changed := d.Changes["description"]
	var before forge.Pull
	_ = json.Unmarshal(description.Previous, &before.Body) // If this fails, there was no description.
	return changed && before.Blocks() != pull.Blocks()
}

// pipeline reads the start of a pipeline. Each new one must get the status too, or running one would get round the gate.
func (d delivery) pipeline() (forge.Event, error) {
	o := d.Object
	switch {
	case o.Status != "pending" || o.Source == "external" || o.Tag:
		const why = "it is not the start of a pipeline that could let a merge through"
		return forge.Event{Kind: forge.Proposed, Ignored: why}, nil
	case d.MergeRequest.IID > 0:
		return forge.Event{Kind: forge.Proposed, Number: d.MergeRequest.IID}, nil
	case !forge.IsCommit(o.SHA):
		return forge.Event{}, missing("commit")
	}
	// A branch's pipeline names no merge request, and yet decides for one that has none of its own.
	// The event names no branch, so that a commit with no merge request is not reviewed.
	return forge.Event{Kind: forge.Pushed, Rerun: true, Head: o.SHA}, nil
}

func (d delivery) note() (forge.Event, error) {
	o := d.Object
	remark := forge.Remark{ID: o.ID, Author: d.User.Username, Body: o.Note, Bot: botName.MatchString(d.User.Username)}
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05 UTC", "2006-01-02 15:04:05 -0700"} {
		at, err := time.Parse(layout, o.Created)
		if err == nil {
			remark.At = at.UTC()
		}
	}
	comment := remark.Comment(0)
	comment.ThreadUnknown = o.Type == "DiffNote" // a delivery names its thread by an id of another kind
	described := forge.Pull{Body: d.MergeRequest.Description}
	e := forge.Event{Kind: forge.Commented, Number: d.MergeRequest.IID, Comment: &comment, Blocks: described.Blocks()}
	switch {
	case cmp.Or(o.Action, "create") != "create" || o.System || len(comment.Commands) == 0 || e.Number <= 0:
		e.Ignored = "it is not a new /lensgate command on a merge request"
	case remark.At.IsZero() || remark.ID == 0:
		return e, missing("time for the note, or no id")
	}
	return e, nil
}
