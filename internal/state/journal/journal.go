// Package journal records the life of a change in a store: a numbered series of
// events, each written with create-if-absent, and the reports that they name.
// Taking the next number is the only lock there is.
package journal

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/review/regions"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/report"
)

const eventVersion = 1

// An Event is one thing that happened to a change.
type Event struct {
	Version int       `json:"version"`
	Kind    Kind      `json:"kind"`
	At      time.Time `json:"at"`
	By      string    `json:"by,omitempty"`
	// ID names the review or the fix that the event starts or ends.
	ID string `json:"id,omitempty"`
	// Text is the reason, the answer or the direction.
	Text string `json:"text,omitempty"`

	// Review is the report to be stored if the process dies.
	Review  *report.Report `json:"review,omitempty"`
	Job     string         `json:"job,omitempty"` // the queued job that it is for
	Process *Process       `json:"process,omitempty"`

	Finding  string            `json:"finding,omitempty"`
	Title    string            `json:"title,omitempty"`
	File     string            `json:"file,omitempty"`
	Anchor   report.Anchor     `json:"anchor,omitzero"`
	Comment  int64             `json:"comment,omitempty"` // the pull request comment that made the decision
	Until    time.Time         `json:"until,omitzero"`
	Content  string            `json:"content,omitempty"`
	Question string            `json:"question,omitempty"`
	Mode     gate.Mode         `json:"mode,omitempty"`
	Round    int               `json:"round,omitempty"`
	Disputes map[string]string `json:"disputes,omitempty"` // the fixer's reasons, by finding
	Region   string            `json:"region,omitempty"`
	Groups   []regions.Group   `json:"groups,omitempty"`
}

// A Kind is a kind of event.
type Kind string

// The kinds of event. A review's end is no event: its report is the record.
const (
	ReviewStarted Kind = "review"
	Withdrawn     Kind = "withdrawn" // refused, declined, or paused to go on under another id
	Pruned        Kind = "pruned"
	FixStarted    Kind = "fix"
	FixEnded      Kind = "fix_ended"
	Parked        Kind = "parked"
	Unparked      Kind = "unparked"
	Settled       Kind = "settled" // the rounds ended with no blocker left
	Waived        Kind = "waiver"
	Allowed       Kind = "override"
	Asked         Kind = "question" // restored without the review that asked it
	Answered      Kind = "answer"
	ModeSet       Kind = "mode"
	Closed        Kind = "closed"
	Reopened      Kind = "reopened"
	Declared      Kind = "walkthrough" // with no groups, it is withdrawn
	Oversized     Kind = "walkthrough_refused"
	Named         Kind = "region_named"
	Owned         Kind = "region_owned"
	SignedOff     Kind = "sign_off"
	Unsigned      Kind = "unsign"
)

// A Journal is the record of one change.
type Journal struct {
	store  store.Store
	prefix string
}

// Open returns the journal of a change. repository is "" in a store that only
// one repository uses, so that renaming it loses nothing.
func Open(s store.Store, repository, change string) *Journal {
	return &Journal{store: s, prefix: repositoryPrefix(repository) + slug(change) + "/"}
}

// Branch names the change of a branch.
func Branch(name string) string { return "branch " + name }

// PullRequest names the change of a pull request.
func PullRequest(number int) string { return fmt.Sprint("pull ", number) }

func repositoryPrefix(repository string) string {
	if repository == "" {
		return "changes/local/"
	}
	return "changes/" + slug(strings.ToLower(repository)) + "/"
}

var unsafeInKey = regexp.MustCompile(`[^a-z0-9]+`)

// slug is readable, and its hash keeps feat/x, feat-x and Feat/X apart on any
// file system.
func slug(name string) string {
	plain := unsafeInKey.ReplaceAllString(strings.ToLower(name), "-")
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%.40s-%x", plain, sum[:6])
}

// All returns the journal of every change of a repository.
func All(ctx context.Context, s store.Store, repository string) ([]*Journal, error) {
	return under(ctx, s, repositoryPrefix(repository))
}

// Everything returns every journal in a store.
func Everything(ctx context.Context, s store.Store) ([]*Journal, error) {
	return under(ctx, s, "changes/")
}

func under(ctx context.Context, s store.Store, prefix string) ([]*Journal, error) {
	keys, err := s.List(ctx, prefix)
	var journals []*Journal
	for _, key := range keys {
		if prefix, first := strings.CutSuffix(key, (&Journal{}).eventKey(1)); first {
			journals = append(journals, &Journal{store: s, prefix: prefix})
		}
	}
	return journals, err
}

// NewID returns an id for a review. Ids sort by time.
func NewID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
}

func (j *Journal) eventKey(number int) string {
	return fmt.Sprintf("%sevents/%08d.json", j.prefix, number)
}

func (j *Journal) events(ctx context.Context) ([]Event, error) {
	keys, err := j.store.List(ctx, j.prefix+"events/")
	if err != nil {
		return nil, fmt.Errorf("read the store: %w", err)
	}
	var events []Event
	// By number, not by the listing, which may miss a record made while it ran.
	for number := 1; len(keys) > 0 && j.eventKey(number) <= keys[len(keys)-1]; number++ {
		var e Event
		data, err := j.store.Get(ctx, j.eventKey(number))
		if err == nil {
			err = json.Unmarshal(data, &e)
		}
		where := j.store.Locate(j.eventKey(number))
		switch {
		case err == nil && e.Version > eventVersion:
			return nil, fmt.Errorf("%s has format %d and this lensgate reads up to %d; upgrade lensgate", where, e.Version, eventVersion)
		case err == nil && (e.Kind == "" || e.Kind == ReviewStarted && e.Review == nil):
			err = errors.New("it is not an event")
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w; restore it, or remove %s to forget this change", where, err, j.store.Locate(j.prefix))
		}
		events = append(events, e)
	}
	return events, nil
}

// write takes a number, or returns [fs.ErrExist] if another writer has.
func (j *Journal) write(ctx context.Context, number int, e Event) error {
	e.Version = eventVersion
	if e.At.IsZero() {
		e.At = time.Now().UTC().Truncate(time.Second)
	}
	data, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if err := j.store.Create(ctx, j.eventKey(number), data); err != nil {
		return fmt.Errorf("write to the store: %w", err)
	}
	return nil
}

// Append records an event.
func (j *Journal) Append(ctx context.Context, e Event) error {
	for {
		events, err := j.events(ctx)
		if err != nil {
			return err
		}
		if err := j.write(ctx, len(events)+1, e); !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}
