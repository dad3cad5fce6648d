package desk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/review/digest"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/ui/render"
)

// A Cover is the verdict and the summary of a review that has not been sent.
type Cover struct {
	// ID tells this review from a later one that says the same.
	ID      string           `json:"id"`
	Kind    forge.ReviewKind `json:"kind"`
	Summary string           `json:"summary"`
}

// summaryKey and verdictKey are hidden in what is posted, so that the forge can be asked whether it has that part.
func (c Cover) summaryKey() string {
	return digest.Short(c.ID, "summary", strings.Join(strings.Fields(c.Summary), " "))
}

func (c Cover) verdictKey() string { return digest.Short(c.ID, "verdict", string(c.Kind)) }

// without clears the parts of a cover whose keys are among those that were sent.
func (c Cover) without(sent map[string]bool) Cover {
	if sent[c.summaryKey()] {
		c.Summary = ""
	}
	if sent[c.verdictKey()] {
		c.Kind = forge.Commenting
	}
	return c
}

func (c Cover) isBlank() bool {
	return strings.TrimSpace(c.Summary) == "" && c.Kind == forge.Commenting
}

// KeepCover stores a cover until it is sent.
func (d *Desk) KeepCover(ctx context.Context, c Cover) error {
	if !slices.Contains([]forge.ReviewKind{forge.Commenting, forge.Approving, forge.RequestingChanges}, c.Kind) {
		return fmt.Errorf("%q is not a kind of review", c.Kind)
	}
	data, _ := json.Marshal(c)
	return d.Store.Put(ctx, d.prefix+"cover", data)
}

// loadCover returns the stored cover, or else a new one.
func (d *Desk) loadCover(ctx context.Context) (c Cover, err error) {
	data, err := d.Store.Get(ctx, d.prefix+"cover")
	if errors.Is(err, fs.ErrNotExist) {
		return newCover(), nil
	}
	if err == nil && json.Unmarshal(data, &c) != nil {
		err = fmt.Errorf("%s is not a summary that this lensgate can read; remove that file", d.Store.Locate(d.prefix+"cover"))
	}
	return c, err
}

func newCover() Cover { return Cover{ID: journal.NewID(), Kind: forge.Commenting} }

// An Outgoing is a draft, with where it would go on the forge.
type Outgoing struct {
	Draft
	// On has its lines in the pull request. It is zero for a reply, and for a draft that goes in the summary.
	On forge.Span
	// InSummary is set if it goes in the review's summary. Why gives the reason, if it was meant for lines or a thread.
	InSummary bool
	Why       string
	// Repeats is set if the forge has an earlier wording of it.
	Repeats bool
	// Answers is the opening of the thread that it replies to.
	Answers forge.Remark
}

// An Outbox is what the reader has yet to send, and where it would go.
type Outbox struct {
	Conversation
	Cover  Cover
	Drafts []Outgoing
	// Arrived is set if something that was kept here as unsent had reached the forge after all. It is no longer kept.
	Arrived bool
}

// SummaryRepeats reports whether the forge has an earlier wording of the summary.
func (box Outbox) SummaryRepeats() bool {
	return box.Sent[box.Cover.ID] && strings.TrimSpace(box.Cover.Summary) != ""
}

// Outbox asks the forge, and lists what the forge does not have yet.
func (d *Desk) Outbox(ctx context.Context) (Outbox, error) {
	d.markForgeStale()
	box := Outbox{Conversation: d.Conversation(ctx)}
	drafts, err := d.Drafts(ctx)
	if err != nil {
		return box, err
	}
	var unsent []Draft
	for _, draft := range drafts {
		if !box.Sent[draft.ID] {
			unsent = append(unsent, draft)
			continue
		}
		if err := d.Discard(ctx, draft.ID); err != nil {
			return box, err
		}
	}
	box.Drafts = d.routeDrafts(ctx, box.Conversation, unsent)

	cover, err := d.loadCover(ctx)
	box.Cover = cover.without(box.Sent)
	box.Arrived = len(unsent) < len(drafts) || box.Cover != cover
	if err == nil && box.Cover != cover && box.Cover.isBlank() {
		box.Cover = newCover()
		err = d.Store.Delete(ctx, d.prefix+"cover")
	}
	return box, err
}

// routeDrafts works out where each draft goes. One whose code is not surely there goes in the summary.
func (d *Desk) routeDrafts(ctx context.Context, c Conversation, drafts []Draft) (all []Outgoing) {
	ctx, cancel := context.WithTimeout(ctx, forgeTimeout)
	defer cancel()
	var hunks map[string][]forge.Hunk
	if c.Pull != nil && !c.Failed && slices.ContainsFunc(drafts, func(draft Draft) bool { return draft.Line > 0 }) {
		// Without the forge's diff, the forge itself refuses a line that is not in it.
		if listed, err := c.client.Hunks(ctx, c.Pull.Number); err == nil {
			hunks = listed
		}
	}
	for _, draft := range drafts {
		out := Outgoing{Draft: draft, Repeats: slices.ContainsFunc(draft.Earlier, func(id string) bool { return c.Sent[id] })}
		switch {
		case c.Pull == nil:
		case draft.ReplyTo != 0:
			d.routeReply(ctx, c, &out)
		case draft.Line > 0:
			out.On, out.Why = d.linesOnHost(ctx, c, draft, hunks)
		}
		out.InSummary = out.Why != "" || (draft.ReplyTo == 0 && draft.Line == 0)
		all = append(all, out)
	}
	return all
}

// routeReply finds a reply's thread, or says why it cannot go there.
func (d *Desk) routeReply(ctx context.Context, c Conversation, out *Outgoing) {
	thread, err := findThread(c, out.ReplyTo)
	if err != nil {
		out.Why = "its thread is gone"
		return
	}
	out.Answers = thread.Remarks[0]

	// Gitea leaves a thread at the number where it began, and takes a reply as a remark on whatever is there now.
	quoted := (&Thread{Thread: thread}).quotedLines()
	if thread.Line == 0 || thread.Old || quoted == nil || d.Repo == nil {
		return
	}
	own := quoted[len(quoted)-1]
	lines, err := readLines(d.Repo.Tree(ctx, c.Pull.Head), thread.File)
	// A commit that has not been fetched says nothing either way.
	if err == nil && (thread.Line > len(lines) || strings.TrimSpace(lines[thread.Line-1]) != normalizeLine(own)) {
		out.Why = "its thread's line has moved, and the forge would put it on other code"
		out.Quote = app.MaskText(own)
	}
}

// linesOnHost finds a draft's lines in the pull request, or says why it cannot.
func (d *Desk) linesOnHost(ctx context.Context, c Conversation, draft Draft, hunks map[string][]forge.Hunk) (forge.Span, string) {
	if d.Repo == nil {
		return forge.Span{}, "there is no repository to find its lines in"
	}
	commit, path := c.Pull.Head, draft.File
	if draft.Old {
		commit, path = d.mergeBase(ctx, c), cmp.Or(draft.OldPath, draft.File)
	}
	if commit == "" || d.Repo.Commit(ctx, commit) == "" {
		return forge.Span{}, "the pull request's commits have not been fetched"
	}
	span := draft.Span()
	isSameVersion := draft.Blob != "" && strings.HasPrefix(d.Repo.Blob(ctx, commit, path), draft.Blob)
	if !isSameVersion {
		lines, _ := readLines(d.Repo.Tree(ctx, commit), path) // Lines that cannot be read are not found.
		var found bool
		span, found = draft.follow(lines)
		if !found {
			return forge.Span{}, "the pull request does not have these lines"
		}
	}
	shows := func(h forge.Hunk) bool {
		if draft.Old {
			return h.Old.First <= span.First && span.Last <= h.Old.Last
		}
		return h.New.First <= span.First && span.Last <= h.New.Last
	}
	if hunks != nil && !slices.ContainsFunc(hunks[draft.File], shows) {
		return forge.Span{}, "the forge's diff does not show these lines"
	}
	return span, ""
}

// mergeBase returns the commit that the pull request's old lines are counted in, or "".
func (d *Desk) mergeBase(ctx context.Context, c Conversation) string {
	base := d.Repo.MergeBase(ctx, c.Pull.BaseTip, c.Pull.Head)
	if comparer, ok := c.client.(forge.Comparer); ok && base == "" {
		base, _, _ = comparer.Compare(ctx, c.Pull.BaseTip, c.Pull.Head)
	}
	return base
}

// Lines names the lines that the draft will be on, or else those that it was written on.
func (out Outgoing) Lines() string {
	return NameLines(cmp.Or(out.On, out.Span()), out.Old)
}

// forSummary returns a draft with its place and its code, since in the summary no thread shows them.
func (out Outgoing) forSummary() string {
	if out.File == "" {
		return out.Body
	}
	place := "On `" + strings.ReplaceAll(render.Inert(out.File), "`", "'") + "`"
	if out.ReplyTo != 0 {
		place += ", in reply to a thread"
	} else if out.Line > 0 {
		place += ", " + out.Lines()
	}
	quote := ""
	if strings.TrimSpace(out.Quote) != "" {
		quote = render.Fenced(out.Quote) + "\n"
	}
	return place + ":\n\n" + quote + out.Body
}
