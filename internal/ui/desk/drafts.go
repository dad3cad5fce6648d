package desk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/internal/state/journal"
)

// A Draft is a remark that has not been sent. It is never edited, only replaced, so
// what a person has seen listed is what goes.
type Draft struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	Author  Author    `json:"author"`
	Body    string    `json:"body"`
	File    string    `json:"file,omitempty"`
	Line    int       `json:"line,omitempty"`
	Blob    string    `json:"blob,omitempty"` // the version of File that Line is in
	ReplyTo int64     `json:"reply_to,omitempty"`
}

// An Author is set by the door that a draft came through, never by what it says.
type Author string

// The authors.
const (
	Person Author = "person"
	Agent  Author = "agent"
)

const (
	draftVersion = 1
	// longestDraft is what every forge takes in a comment.
	longestDraft = 65_535
)

// AddDraft keeps the Body, File, Line and ReplyTo of a draft about a snapshot.
func (d *Desk) AddDraft(ctx context.Context, s *Snapshot, by Author, given Draft) (Draft, error) {
	draft := Draft{Version: draftVersion, ID: journal.NewID(), At: time.Now().UTC(), Author: by, File: given.File, Line: given.Line, ReplyTo: given.ReplyTo}
	draft.Body = strings.TrimRight(strings.ReplaceAll(given.Body, "\r\n", "\n"), " \t\n")
	file := slices.IndexFunc(s.Change.Files, func(f *diff.File) bool { return f.Path == draft.File })
	switch {
	case strings.TrimSpace(draft.Body) == "" || len(draft.Body) > longestDraft:
		return draft, fmt.Errorf("a remark needs some text, of at most %d bytes", longestDraft)
	case draft.ReplyTo != 0 && by != Person:
		return draft, errors.New("only a person replies to a person")
	case draft.ReplyTo != 0:
		t, err := find(d.Known(), draft.ReplyTo)
		if draft.ReplyTo, draft.File, draft.Line = t.ID, t.File, 0; err != nil {
			return draft, err
		}
	case draft.File != "" && file < 0:
		return draft, fmt.Errorf("%q is not a file of this change", draft.File)
	case draft.Line != 0 && order.Keep(s.Steps, func(p order.Passage) bool { return !p.Deleted && p.Holds(draft.File, draft.Line) }) == nil:
		return draft, fmt.Errorf("line %d of %q is in no hunk; leave the line out to remark on the file", draft.Line, draft.File)
	case file >= 0:
		draft.Blob = s.Change.Files[file].NewBlob
	}
	data, _ := json.Marshal(draft)
	return draft, d.Store.Put(ctx, d.prefix+"drafts/"+draft.ID, data)
}

// Drafts lists them, oldest first.
func (d *Desk) Drafts(ctx context.Context) ([]Draft, error) {
	keys, err := d.Store.List(ctx, d.prefix+"drafts/")
	drafts := make([]Draft, len(keys))
	for i := 0; err == nil && i < len(keys); i++ {
		var data []byte
		if data, err = d.Store.Get(ctx, keys[i]); err == nil && (json.Unmarshal(data, &drafts[i]) != nil || drafts[i].Version != draftVersion) {
			err = fmt.Errorf("%s is not a draft that this lensgate can read; upgrade it, or remove that file", d.Store.Locate(keys[i]))
		}
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(drafts, func(a, b Draft) int { return a.At.Compare(b.At) })
	return drafts, nil
}

// Discard removes a draft.
func (d *Desk) Discard(ctx context.Context, id string) error { return d.Mark(ctx, "drafts", false, id) }

// Anchored reports whether a draft's line is the same line in the pull request's head.
func (d *Desk) Anchored(ctx context.Context, c Conversation, draft Draft) bool {
	return c.Pull != nil && draft.Line > 0 && draft.Blob != "" && strings.HasPrefix(d.Repo.Blob(ctx, c.Pull.Head, draft.File), draft.Blob)
}

// Downgrade says why the reader's review can only be a comment, or is "".
func (c Conversation) Downgrade() string {
	switch {
	case c.Pull == nil:
	case c.Login == "" || c.Pull.Author == "":
		return "it is not known who opened this pull request, or whose token this is"
	case strings.EqualFold(c.Login, c.Pull.Author):
		return "this is your own pull request"
	}
	return ""
}

// A Batch is what a person chose to send, to the pull request that they were shown.
type Batch struct {
	Pull    int
	Head    string
	Drafts  []string
	Kind    forge.ReviewKind
	Summary string
}

// Send posts a batch: one review, and then each reply. A draft is removed only once
// the host has taken it. It returns what happened, in words.
func (d *Desk) Send(ctx context.Context, b Batch) (said string, err error) {
	d.work.sending.Lock()
	defer d.work.sending.Unlock()
	c, err := d.needPull(ctx)
	if err != nil {
		return "", err
	}
	defer d.afresh()
	all, err := d.Drafts(ctx)
	drafts := slices.DeleteFunc(all, func(draft Draft) bool { return !slices.Contains(b.Drafts, draft.ID) })
	switch {
	case err != nil:
		return "", err
	case c.Pull.Number != b.Pull || c.Pull.Head != b.Head:
		return "", errors.New("the pull request has moved since this box was opened; open it again")
	case len(drafts) != len(b.Drafts):
		return "", errors.New("some of these drafts have been sent or discarded since this box was opened; open it again")
	case !slices.Contains([]forge.ReviewKind{forge.Commenting, forge.Approving, forge.RequestingChanges}, b.Kind):
		return "", fmt.Errorf("%q is not a kind of review", b.Kind)
	}
	if why := c.Downgrade(); why != "" && b.Kind != forge.Commenting {
		said = " It went as a comment, because " + why + "."
		if b.Kind = forge.Commenting; strings.TrimSpace(b.Summary) == "" && len(drafts) == 0 {
			return "", fmt.Errorf("%s, so this can only be a comment, which needs some text", why)
		}
	}
	sent, err := d.post(ctx, c, b, drafts)
	if err != nil {
		return "", fmt.Errorf("%d of %d drafts were sent, and the rest are kept: %w", sent, len(drafts), err)
	}
	return fmt.Sprintf("Sent to pull request %d, with %d draft(s).", c.Pull.Number, sent) + said, nil
}

func (d *Desk) post(ctx context.Context, c Conversation, b Batch, drafts []Draft) (sent int, err error) {
	body := strings.TrimSpace(b.Summary)
	var onLines []forge.LineRemark
	var inReview []string
	for _, draft := range drafts {
		switch {
		case draft.ReplyTo != 0:
			continue
		case d.Anchored(ctx, c, draft):
			onLines = append(onLines, forge.LineRemark{File: draft.File, Line: draft.Line, Body: draft.Body})
		case draft.File != "":
			body += fmt.Sprintf("\n\nOn `%s`:\n\n%s", strings.ReplaceAll(draft.File, "`", "'"), draft.Body)
		default:
			body += "\n\n" + draft.Body
		}
		inReview = append(inReview, draft.ID)
	}
	if body = strings.TrimSpace(body); body != "" || onLines != nil || b.Kind != forge.Commenting {
		review := forge.Review{Commit: c.Pull.Head, Kind: b.Kind, Body: body, Remarks: onLines}
		if err := c.client.Review(ctx, c.Pull.Number, review); err != nil {
			return 0, err
		}
	} else if len(drafts) == 0 {
		return 0, errors.New("there is nothing to send")
	}
	sent, err = len(inReview), d.Mark(ctx, "drafts", false, inReview...)
	for _, draft := range drafts {
		if draft.ReplyTo != 0 && err == nil {
			if err = c.client.Reply(ctx, c.Pull.Number, draft.ReplyTo, draft.Body); err == nil {
				sent, err = sent+1, d.Discard(ctx, draft.ID)
			}
		}
	}
	return sent, err
}
