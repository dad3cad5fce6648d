package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/index/insight"
	"github.com/lensgate/lensgate/internal/index/order"
	"github.com/lensgate/lensgate/report"
)

// A Thread is one of the forge's, placed on the steps that the reader is shown.
type Thread struct {
	forge.Thread
	// Place is "hunk", "file" or "elsewhere".
	Place string `json:"place"`
	// Passage and At say which hunk it is on, and below which of its rows.
	Passage string `json:"-"`
	At      int    `json:"-"`
	// New is set while its last comment is someone else's, and has not been on the reader's screen.
	New     bool     `json:"new"`
	Outline []string `json:"outline,omitempty"`
}

// Last returns the id of the newest comment, by which a thread is marked as seen.
func (t Thread) Last() string { return strconv.FormatInt(t.Remarks[len(t.Remarks)-1].ID, 10) }

// PlaceThreads puts each thread on its hunk among the steps, or else under its file, or
// else elsewhere. None is dropped.
func (d *Desk) PlaceThreads(ctx context.Context, c Conversation, steps []order.Step) []Thread {
	seen, _ := d.Marks(ctx, Seen) // If the marks cannot be read, every thread is new.
	byFile := map[string][]order.Passage{}
	for _, step := range steps {
		for _, p := range step.Passages {
			byFile[p.File] = append(byFile[p.File], p)
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	threads := make([]Thread, len(c.Threads))
	for i, hosted := range c.Threads {
		t := Thread{Thread: hosted, Place: "elsewhere", Outline: d.outlines[hosted.ID]}
		isOwn := c.Login != "" && strings.EqualFold(t.Remarks[len(t.Remarks)-1].Author, c.Login)
		t.New = !isOwn && !seen[t.Last()]
		if byFile[t.File] != nil {
			t.Place = "file"
			t.findLine(byFile[t.File])
		}
		threads[i] = t
	}
	return threads
}

// findThread returns the thread that has a comment with this id.
func findThread(c Conversation, id int64) (forge.Thread, error) {
	if c.Pull == nil {
		return forge.Thread{}, errors.New(c.Absent)
	}
	for _, t := range c.Threads {
		if slices.ContainsFunc(t.Remarks, func(r forge.Remark) bool { return r.ID == id }) {
			return t, nil
		}
	}
	return forge.Thread{}, fmt.Errorf("pull request %d has no thread %d; lensgate diff --threads lists them", c.Pull.Number, id)
}

// A Detail is one thread, its hunk, and what the change there reaches.
type Detail struct {
	Thread   Thread            `json:"thread"`
	Hunk     *report.Placement `json:"hunk,omitempty"`
	Text     string            `json:"text"` // the hunk, or else the forge's copy
	Reaches  []insight.Reach   `json:"reaches"`
	Findings []report.Finding  `json:"findings"`
	// Unmeasured lists what could not be told, so that an empty answer is not read as a clean one.
	Unmeasured []string `json:"unmeasured"`
}

// Detail looks a thread up by the id of any of its comments.
func (d *Desk) Detail(ctx context.Context, s *Snapshot, id int64) (*Detail, error) {
	c := d.Conversation(ctx)
	found, err := findThread(c, id)
	if err != nil {
		return nil, err
	}
	c.Threads = []forge.Thread{found}
	placed := d.PlaceThreads(ctx, c, s.Steps)[0]
	detail := &Detail{Thread: placed, Text: found.Hunk, Reaches: []insight.Reach{}, Findings: []report.Finding{}}
	unmeasured := func(what string) { detail.Unmeasured = append(detail.Unmeasured, what) }
	here := order.Keep(s.Steps, func(p order.Passage) bool { return p.ID == detail.Thread.Passage })
	if here == nil {
		unmeasured("what it reaches, and its findings: its line is in no hunk of this change")
		return detail, nil
	}
	p := here[0].Passages[0]
	detail.Hunk, detail.Text = &p.Placement, p.Body
	reaches, obstacle := s.Index.Reach(p.File, p.Index)
	detail.Reaches = append(detail.Reaches, reaches...)
	if obstacle != "" {
		unmeasured("what it reaches: " + obstacle)
	} else {
		unmeasured("uses that the index cannot be sure of, and any outside this repository")
	}
	state, err := d.Engine().Journal.Load(ctx)
	if err != nil || state.Latest() == nil {
		unmeasured("its findings: no review is at hand")
	} else {
		for _, f := range s.Findings(Latest(state)) {
			if p.Holds(f.File, f.LineStart) {
				detail.Findings = append(detail.Findings, f)
			}
		}
	}
	unmeasured("test coverage")
	return detail, nil
}

// SetOutline leaves an agent's topics beside a thread, in memory only.
func (d *Desk) SetOutline(ctx context.Context, id int64, topics []string) error {
	const most, longest = 5, 60
	isTooLong := func(topic string) bool {
		return utf8.RuneCountInString(topic) > longest || strings.ContainsAny(topic, "\r\n")
	}
	if len(topics) > most || slices.ContainsFunc(topics, isTooLong) {
		return fmt.Errorf("an outline is at most %d topics, each one line of up to %d characters; a person types the reply",
			most, longest)
	}
	t, err := findThread(d.Conversation(ctx), id)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.outlines[t.ID] = topics
	return nil
}
