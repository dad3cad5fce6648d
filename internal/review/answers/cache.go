// Package answers keeps what models have said about a change, so that nothing is paid
// for twice. It is only a cache: losing it costs calls, and changes no decision.
package answers

import (
	"context"
	"encoding/json"

	"github.com/lensgate/lensgate/internal/review/calls"
	"github.com/lensgate/lensgate/lenses"
	"github.com/lensgate/lensgate/report"
)

// A Memory stores records, as pipeline.Memory does.
type Memory interface {
	Recall(ctx context.Context) ([][]byte, error)
	Keep(ctx context.Context, record []byte) error
}

// A record is what one call gave, divided by the parts that it was about. One that
// cannot be read is forgotten, which costs only a call.
type record struct {
	Version int                `json:"version"`
	Job     string             `json:"job,omitempty"`
	Usage   report.Usage       `json:"usage"`
	Answers map[string]*answer `json:"answers"`
	// Neighbours are the files that these were read with, in this call or an earlier one.
	Neighbours []string `json:"neighbours,omitempty"`
	// Lookups are what the lens asked to see, and Seen identifies what it was shown. Its
	// answers count only while they would show the same.
	Lookups []lenses.Lookup `json:"lookups,omitempty"`
	Seen    string          `json:"seen,omitempty"`
	// Denied says why it could not look, which a review that reuses it must say too.
	Denied []string `json:"denied,omitempty"`
}

const recordVersion = 1

// An answer is one lens's result for one part, or one second check.
type answer struct {
	Findings  []report.Finding `json:"findings,omitempty"`
	NeedsWork bool             `json:"needs_work,omitempty"`
	Question  string           `json:"question,omitempty"`
	Heard     []string         `json:"heard,omitempty"` // the disputes that the lens was shown

	// Asked has the open findings that the lens was shown, and Resolved those that it said
	// were fixed. Both are valid only for the Content that it was asked on.
	Asked    []string `json:"asked,omitempty"`
	Resolved []string `json:"resolved,omitempty"`
	Content  string   `json:"content,omitempty"`

	// A question, or a blocker that is in none of the parts, depends on the whole batch. The batch's
	// answers then share a Group, and are reused only if all of them, Size in number, can be.
	Group string `json:"group,omitempty"`
	Size  int    `json:"size,omitempty"`

	// Starts has the first line of each hunk, to move the findings by.
	Starts []int `json:"starts,omitempty"`
	// Lines has a checksum of each line that Reader was shown of File.
	Reader string `json:"reader,omitempty"`
	File   string `json:"file,omitempty"`
	Lines  []byte `json:"lines,omitempty"`

	Check   *report.Check   `json:"check,omitempty"`
	Lookups []lenses.Lookup `json:"lookups,omitempty"`
	Seen    string          `json:"seen,omitempty"` // identifies the code that the check read

	record *record
}

// A Cache is the stored answers about one change.
type Cache struct {
	memory Memory // may be nil
	job    string
	fresh  bool

	answers map[string]*answer
	// latest has the last answer of each reader for each file, whether or not it still applies.
	latest map[readerAndFile]*answer
	// Paid is what earlier attempts at the same job spent.
	Paid report.Usage
}

type readerAndFile struct{ reader, file string }

// Open reads the stored answers. With fresh, only those of the same job are reused. With
// an error it still returns a cache, of what could be read.
func Open(ctx context.Context, memory Memory, job string, fresh bool) (*Cache, error) {
	c := &Cache{memory: memory, job: job, fresh: fresh, answers: map[string]*answer{}, latest: map[readerAndFile]*answer{}}
	if memory == nil {
		return c, nil
	}
	records, err := memory.Recall(ctx)
	for _, data := range records {
		r := &record{}
		if json.Unmarshal(data, r) == nil && r.Version == recordVersion {
			c.add(r)
		}
	}
	return c, err
}

func (c *Cache) add(r *record) {
	if c.isOwn(r) {
		calls.AddUsage(&c.Paid, r.Usage)
	}
	for key, a := range r.Answers {
		if a != nil {
			a.record = r
			c.answers[key] = a
			c.latest[readerAndFile{a.Reader, a.File}] = a
		}
	}
}

// isOwn reports whether an earlier attempt at this same job made a record.
func (c *Cache) isOwn(r *record) bool { return r.Job != "" && r.Job == c.job }

// get returns nil if there is no answer that may be reused.
func (c *Cache) get(key string) *answer {
	a := c.answers[key]
	if a == nil || c.fresh && !c.isOwn(a.record) {
		return nil
	}
	return a
}

// keep stores answers at once, so that a run which is killed has lost only the calls under way.
func (c *Cache) keep(ctx context.Context, account *calls.Totals, r record) {
	if c.memory == nil {
		return
	}
	r.Version, r.Job, r.Usage = recordVersion, c.job, account.Usage
	data, err := json.Marshal(r)
	if err == nil {
		err = c.memory.Keep(context.WithoutCancel(ctx), data)
	}
	if err != nil {
		account.Warnings = append(account.Warnings, "an answer could not be stored, so the next review will pay for it again")
	}
}

// A Check is the result of a second check.
type Check struct {
	report.Check
	Lookups []lenses.Lookup
	Read    string // identifies the code that it read
}

// Check returns a stored check, or nil. Even a fresh review reuses a check that upheld its
// finding, so that reviewing again and again cannot get the finding refuted by chance.
func (c *Cache) Check(key string) *Check {
	a := c.answers[key]
	if a == nil || a.Check == nil {
		return nil
	}
	reusable := c.get(key) != nil
	if !reusable && a.Check.Result == report.Refuted {
		return nil
	}
	return &Check{*a.Check, a.Lookups, a.Seen}
}

// KeepCheck stores a check.
func (c *Cache) KeepCheck(ctx context.Context, key string, check Check, account *calls.Totals) {
	a := &answer{Check: &check.Check, Lookups: check.Lookups, Seen: check.Read}
	c.keep(ctx, account, record{Answers: map[string]*answer{key: a}})
}
