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
	"time"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/forge"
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
	Line    int       `json:"line,omitempty"` // the last, if it is on several
	Blob    string    `json:"blob,omitempty"` // the version of File that Line is in
	ReplyTo int64     `json:"reply_to,omitempty"`

	// Start is the first line, if it is on several.
	Start int `json:"start,omitempty"`
	// Old is set if its lines are those of the base, where a renamed file is at OldPath.
	Old     bool   `json:"old_side,omitempty"`
	OldPath string `json:"old_path,omitempty"`
	// Quote has its lines as they were, with any secret masked.
	Quote     string     `json:"quote,omitempty"`
	Landmarks []landmark `json:"landmarks,omitempty"`

	// Earlier has the ids of the drafts that it replaced. The forge may have one, if an answer was lost.
	Earlier []string `json:"earlier,omitempty"`
}

// An Author is set by the caller, which is the console or the MCP server, and never read from a draft that it was given.
type Author string

// The authors.
const (
	Person Author = "person"
	Agent  Author = "agent"
)

// The stored formats of a draft. A draft on several lines, or on old ones, needs the second:
// a release that knows only the first would put it on the wrong line.
const (
	oneNewLine = 1
	anyLines   = 2
)

const (
	// longestDraft is what every forge takes in a comment, less room for its hidden key.
	longestDraft = 65_000
	// mostLines is how many lines one draft can be on.
	mostLines = 200
)

// Span returns the draft's lines.
func (draft Draft) Span() forge.Span {
	return forge.Span{First: cmp.Or(draft.Start, draft.Line), Last: draft.Line}
}

// Lines names the draft's lines, or is "" if it has none.
func (draft Draft) Lines() string { return NameLines(draft.Span(), draft.Old) }

// NameLines words some lines of one side of a change. It returns "" if there are none.
func NameLines(span forge.Span, old bool) string {
	name := fmt.Sprint("line ", span.Last)
	switch {
	case span.Last == 0:
		return ""
	case span.First != span.Last:
		name = fmt.Sprintf("lines %d-%d", span.First, span.Last)
	}
	if old {
		return "old " + name
	}
	return name
}

func blobOn(f *diff.File, old bool) string {
	if old {
		return f.OldBlob
	}
	return f.NewBlob
}

// AddDraft keeps the Body, File, Start, Line, Old and ReplyTo of a draft about a snapshot.
func (d *Desk) AddDraft(ctx context.Context, s *Snapshot, by Author, given Draft) (Draft, error) {
	draft := Draft{Version: oneNewLine, At: time.Now().UTC(), Author: by}
	switch {
	case given.ReplyTo != 0 && by != Person:
		return draft, errors.New("only a person replies to a person")
	case given.ReplyTo != 0:
		t, err := findThread(d.LastConversation(), given.ReplyTo)
		if err != nil {
			return draft, err
		}
		draft.ReplyTo, draft.File = t.ID, t.File
	case given.File != "" || given.Line != 0:
		if err := s.anchor(&draft, given); err != nil {
			return draft, err
		}
	}
	return d.storeDraft(ctx, draft, given.Body)
}

// anchor puts a draft on the file and the lines that were given.
func (s *Snapshot) anchor(draft *Draft, given Draft) error {
	f := s.File(given.File)
	if f == nil {
		return fmt.Errorf("%q is not a file of this change", given.File)
	}
	draft.File, draft.Blob = f.Path, f.NewBlob
	if given.Line == 0 {
		return nil
	}
	span := given.Span()
	length := span.Last - span.First + 1
	if span.First < 1 || length < 1 || length > mostLines {
		return fmt.Errorf("a remark can be on 1 to %d lines, and not on %s", mostLines, given.Lines())
	}
	draft.Line, draft.Old, draft.Blob = span.Last, given.Old, blobOn(f, given.Old)
	if length > 1 {
		draft.Version, draft.Start = anyLines, span.First
	}
	if given.Old {
		draft.Version, draft.OldPath = anyLines, f.OldPath
	}

	// A person can expand a hunk and remark on what they see. An agent's line outside one is a guess.
	shown := s.shownLines(f.Path, given.Old, span.First, span.Last)
	draft.Quote = strings.Join(shown, "\n")
	lines, _ := s.lines(f.Path, given.Old) // Without the file, the draft is found only in this version of it.
	mayLeaveHunks := draft.Author == Person && span.Last <= len(lines)
	if len(shown) < length && !mayLeaveHunks {
		return fmt.Errorf("%s of %q is in no hunk; leave the line out to remark on the file", given.Lines(), f.Path)
	}
	draft.recordLines(lines)
	return nil
}

// recordLines notes what the draft's lines say, from the version of its file that they are in.
func (draft *Draft) recordLines(lines []string) {
	span := draft.Span()
	if span.First > 0 && span.First <= span.Last && span.Last <= len(lines) {
		draft.Quote = strings.Join(maskLines(lines)[span.First-1:span.Last], "\n")
		draft.Landmarks = landmarksOf(lines, span)
	}
}

// Reword replaces a draft with a person's, which has another text and is on the very same code.
func (d *Desk) Reword(ctx context.Context, id, body string) (Draft, error) {
	drafts, err := d.Drafts(ctx)
	if err != nil {
		return Draft{}, err
	}
	i := slices.IndexFunc(drafts, func(draft Draft) bool { return draft.ID == id })
	if i < 0 {
		return Draft{}, errors.New("this draft has been sent or discarded meanwhile; copy your text into a new remark")
	}
	drafts[i].Author = Person
	drafts[i].Earlier = append(drafts[i].Earlier, id)
	draft, err := d.storeDraft(ctx, drafts[i], body)
	if err != nil {
		return draft, err
	}
	return draft, d.Discard(ctx, id)
}

// storeDraft stores a draft with some text, under a new id.
func (d *Desk) storeDraft(ctx context.Context, draft Draft, body string) (Draft, error) {
	draft.ID = journal.NewID()
	draft.Body = strings.TrimRight(strings.ReplaceAll(body, "\r\n", "\n"), " \t\n")
	if draft.Body == "" || len(draft.Body) > longestDraft {
		return draft, fmt.Errorf("a remark needs some text, of at most %d bytes", longestDraft)
	}
	data, _ := json.Marshal(draft)
	return draft, d.Store.Put(ctx, d.prefix+"drafts/"+draft.ID, data)
}

// Drafts lists the reader's drafts, oldest first.
func (d *Desk) Drafts(ctx context.Context) ([]Draft, error) {
	keys, err := d.Store.List(ctx, d.prefix+"drafts/")
	if err != nil {
		return nil, err
	}
	var drafts []Draft
	for _, key := range keys {
		data, err := d.Store.Get(ctx, key)
		if errors.Is(err, fs.ErrNotExist) {
			continue // It has just been sent or discarded.
		}
		if err != nil {
			return nil, err
		}
		var draft Draft
		err = json.Unmarshal(data, &draft)
		isKnownFormat := draft.Version == oneNewLine || draft.Version == anyLines
		if err != nil || !isKnownFormat {
			return nil, fmt.Errorf("%s is not a draft that this lensgate can read; upgrade it, or remove that file",
				d.Store.Locate(key))
		}
		// An earlier release kept only a blob's id, whose text git has if it was ever staged.
		if draft.Line > 0 && draft.Landmarks == nil && forge.IsCommit(draft.Blob) && d.Repo != nil {
			text, _ := d.Repo.Content(ctx, draft.Blob, largestFile)
			draft.recordLines(splitLines(text))
		}
		drafts = append(drafts, draft)
	}
	slices.SortStableFunc(drafts, func(a, b Draft) int { return a.At.Compare(b.At) })
	return drafts, nil
}

// Discard removes a draft.
func (d *Desk) Discard(ctx context.Context, id string) error { return d.Mark(ctx, "drafts", false, id) }
