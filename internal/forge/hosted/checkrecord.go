package hosted

import (
	"bytes"
	"cmp"
	"compress/flate"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/forge"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// A checkRecord is what must outlast a lost store. It rides, unseen, in the text of each
// check run, which a forge keeps far longer than a cache and which no fork can write.
type checkRecord struct {
	Version int `json:"version"`
	Pull    int `json:"pull"`

	Decisions journal.Events `json:"decisions,omitempty"`
	Questions []string       `json:"questions,omitempty"`
	// Findings has enough of each to know it again, should it be waived.
	Findings []report.Finding `json:"findings,omitempty"`
	Review   string           `json:"review,omitempty"` // the latest
	ByHand   bool             `json:"by_hand,omitempty"`
	State    Pointer          `json:"state,omitzero"`
	// Blockers has those that are open, and then those that would be if their code returned.
	Blockers []report.TrackedFinding `json:"blockers,omitempty"`
	// Summary says what the change does, so that a lost store does not have it paid for again.
	Summary journal.Explanation `json:"summary,omitzero"`
	// Overflowed is set if some that are open did not fit.
	Overflowed bool `json:"overflowed,omitempty"`

	checksRead bool      // earlier checks have been read
	checks     []int64   // those whose records were
	firstCheck time.Time // on this head, other than this run's
}

// A Pointer says where a run left its store, and vouches for the content.
type Pointer struct {
	Run      int64  `json:"run"`
	Artifact string `json:"artifact"`
	SHA256   string `json:"sha256"`
	// Data is a small store itself, in base64. A record that has no room leaves it out.
	Data string `json:"data,omitempty"`
}

const (
	recordVersion           = 1
	recordOpen, recordClose = "<!-- lensgate:memory ", " -->"
	longestRecord           = 65_000  // packed: what a check's text can hold, or a status with a title too
	largestRecord           = 4 << 20 // unpacked
	commitsSearched         = 20
	formerHeadsRead         = 5 // always, where the forge lists them
)

func (m checkRecord) encode() string {
	m.Version = recordVersion
	for {
		data, _ := json.Marshal(m) // plain values cannot fail
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, flate.BestCompression)
		_, _ = w.Write(data) // into memory
		_ = w.Close()
		text := recordOpen + base64.StdEncoding.EncodeToString(packed.Bytes()) + recordClose
		if len(text) <= longestRecord && len(data) <= largestRecord {
			return text
		}
		m = m.smaller()
	}
}

// smaller gives up what matters least. No loss lets an open blocker or a question through.
func (m checkRecord) smaller() checkRecord {
	open := slices.DeleteFunc(slices.Clone(m.Blockers), func(t report.TrackedFinding) bool { return t.Status != report.StatusOpen })
	switch {
	case m.State.Data != "":
		m.State.Data = ""
	case m.Summary.Key != "":
		m.Summary = journal.Explanation{}
	case len(m.Findings) > 0:
		m.Findings = m.Findings[:len(m.Findings)/2]
	case len(open) < len(m.Blockers):
		m.Blockers = m.Blockers[:(len(open)+len(m.Blockers))/2]
	case slices.ContainsFunc(open, func(t report.TrackedFinding) bool { return t.History != nil }):
		for i := range open {
			f := &open[i].Finding
			open[i].History, f.Detail, f.Suggestion, f.AlsoTitled, f.Check = nil, "", "", nil, nil
			f.Replacement, f.Replaces = "", ""
		}
		m.Blockers = open
	case len(open) > len(m.Decisions):
		m.Blockers, m.Overflowed = open[:len(open)/2], true
	case len(m.Decisions) > 0:
		m.Decisions = m.Decisions[(len(m.Decisions)+1)/2:]
	default:
		m.Questions = []string{"Reviews of this change asked more than can be kept here; see their reports."}
	}
	return m
}

func decodeCheckRecord(text string) (m checkRecord, ok bool) {
	packed, found := strings.CutPrefix(strings.TrimSuffix(strings.TrimSpace(text), recordClose), recordOpen)
	r := flate.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
	ok = found && json.NewDecoder(io.LimitReader(r, largestRecord)).Decode(&m) == nil && m.Version == recordVersion
	return m, ok
}

// restoreState reads the records of earlier checks, restores the store, and adds to it
// whatever it has lost.
func (r *run) restoreState(ctx context.Context) error {
	if r.pull != nil && r.check.ID != 0 {
		err := r.readChecks(ctx)
		r.earlier.checksRead = err == nil
		if err != nil && r.Carrier != nil && r.recordsInStatuses() {
			return fmt.Errorf("read the records of earlier runs, which alone know what is still open: %w", err)
		}
		if err != nil {
			r.warn("earlier checks could not be read, so decisions are rebuilt from comments alone (%v)", err)
		}
	}
	// A push to the default branch is a change of its own, with nothing to inherit.
	if r.Carrier != nil && (r.pull != nil || r.event.Branch != r.event.DefaultBranch) {
		r.Carrier.Restore(ctx, r.earlier.State)
	}
	state, err := r.engine.Journal.Load(ctx)
	if err != nil {
		return err
	}
	lost := r.earlier.Decisions
	for _, question := range r.earlier.Questions {
		if !slices.Contains(state.OpenQuestions(), question) {
			lost = append(lost, journal.Asked{Question: question})
		}
	}
	return r.record(ctx, state, append(lost, r.earlier.lostBlockers(state)...))
}

// lostBlockers returns the events that give a store back the blockers that it lacks.
func (m checkRecord) lostBlockers(state *journal.State) (events []journal.Event) {
	behind := m.Review != "" && !slices.ContainsFunc(state.Events, func(e journal.Event) bool {
		start, ok := e.(journal.ReviewStarted)
		return ok && start.ID == m.Review
	})
	have := trackedOf(state)
	lost := slices.DeleteFunc(slices.Clone(m.Blockers), func(t report.TrackedFinding) bool { return !behind && tracks(have, t) })
	if len(lost) > 0 {
		events = append(events, journal.Recovered{Review: m.Review, Findings: lost})
	}
	if behind && m.Overflowed {
		events = append(events, journal.Asked{Question: "The store was lost, and review " + m.Review +
			" had more open blockers than its check could keep. Have they all been dealt with?"})
	}
	return events
}

// trackedOf returns a change's findings as its last review left them.
func trackedOf(state *journal.State) []report.TrackedFinding {
	var subject gate.Subject
	if r := state.Latest(); r != nil {
		subject = gate.Subject{Content: r.Change.Content, State: r.Change.State, Files: r.Files}
	}
	return state.Tracked(gate.Policy{}, subject)
}

func tracks(list []report.TrackedFinding, t report.TrackedFinding) bool {
	return slices.ContainsFunc(list, func(other report.TrackedFinding) bool { return other.Finding.ID == t.Finding.ID })
}

// record appends the events that the journal lacks.
func (r *run) record(ctx context.Context, state *journal.State, events []journal.Event) error {
	for _, e := range events {
		if slices.ContainsFunc(state.Events, func(have journal.Event) bool { return sameDecision(have, e) }) {
			continue
		}
		if err := r.engine.Journal.Append(ctx, e); err != nil {
			return err
		}
		state.Events = append(state.Events, e)
	}
	return nil
}

func sameDecision(a, b journal.Event) bool {
	return a.Kind() == b.Kind() && a.Stamped().Comment == b.Stamped().Comment && subjectOf(a) == subjectOf(b)
}

// subjectOf says what a decision is about. A comment decides on one content only, so
// the content tells two decisions apart only where no comment made them.
func subjectOf(event journal.Event) string {
	switch e := event.(type) {
	case journal.Waived:
		return e.Finding
	case journal.Recovered:
		return e.Review
	case journal.Asked:
		return e.Question
	case journal.Answered:
		return e.Question
	case journal.Allowed:
		if e.Comment == 0 {
			return e.Content
		}
	case journal.SignedOff:
		if e.Comment == 0 {
			return e.Region + " " + e.Hash
		}
		return e.Region
	case journal.RegionEvent:
		return e.Marked().Region
	}
	return ""
}

// readChecks looks at the head, at the head before it, and then back through the
// change's commits until it finds a record.
func (r *run) readChecks(ctx context.Context) error {
	commits := []string{r.pull.Head, r.head}
	if r.event.Kind != forge.Queued && r.event.Before != "" {
		commits = append(commits, r.event.Before)
	}
	commits = slices.Compact(commits)
	always := len(commits)
	if lister, ok := r.Forge.(forge.HeadLister); ok {
		former, err := lister.FormerHeads(ctx, r.pull.Number)
		if err != nil {
			return err
		}
		for _, head := range former {
			if !slices.Contains(commits, head) && len(commits) < commitsSearched {
				commits = append(commits, head)
			}
		}
		always = min(always+formerHeadsRead, len(commits))
	}
	log, err := r.Objects.Log(ctx, r.base, r.head)
	if err != nil {
		return err
	}
	for _, c := range slices.Backward(log[max(len(log)-commitsSearched, 0):]) {
		if !slices.Contains(commits, c.ID) {
			commits = append(commits, c.ID)
		}
	}

	found := map[int64]checkRecord{} // by check, whose ids rise with time
	for i := 0; i < len(commits) && (i < always || len(found) == 0); i++ {
		checks, err := r.checker.Checks(ctx, r.CheckName, commits[i])
		gone := commits[i] != r.head && (forge.IsRefusal(err) || !r.recordsInStatuses()) // as another commit may be
		if err != nil && !gone {
			return err
		}
		for _, check := range checks {
			if check.ID == r.check.ID || check.App != r.check.App {
				continue
			}
			if commits[i] == r.head {
				r.earlier.firstCheck = check.Started
			}
			if m, ok := decodeCheckRecord(check.Text); ok && m.Pull == r.pull.Number {
				found[check.ID] = m
			}
		}
	}
	r.earlier.checks = slices.Sorted(maps.Keys(found))
	for _, id := range r.earlier.checks {
		r.earlier.absorb(found[id])
	}
	return nil
}

// absorb adds a later record. Runs can overlap, so neither need hold all of the other.
func (m *checkRecord) absorb(later checkRecord) {
	for _, e := range later.Decisions {
		if isDecision(e) && !slices.ContainsFunc(m.Decisions, func(have journal.Event) bool { return sameDecision(have, e) }) {
			m.Decisions = append(m.Decisions, e)
		}
	}
	m.Questions = slices.Compact(slices.Sorted(slices.Values(append(m.Questions, later.Questions...))))
	m.ByHand = m.ByHand || later.ByHand
	m.Summary = cmp.Or(later.Summary, m.Summary)
	if later.Review != "" {
		m.Review, m.Findings, m.State = later.Review, later.Findings, later.State
		unknown := slices.DeleteFunc(slices.Clone(m.Blockers), func(t report.TrackedFinding) bool { return tracks(later.Blockers, t) })
		m.Blockers, m.Overflowed = slices.Concat(later.Blockers, unknown), later.Overflowed
		slices.SortStableFunc(m.Blockers, func(a, b report.TrackedFinding) int { return closedness(a) - closedness(b) })
	}
}

func closedness(t report.TrackedFinding) int {
	if t.Status == report.StatusOpen {
		return 0
	}
	return 1
}

func isDecision(e journal.Event) bool {
	switch e.(type) {
	case journal.Waived, journal.Allowed, journal.Answered, journal.RegionEvent:
		return true
	}
	return false
}

// checkText returns the text for this run's check, and packs the store.
func (r *run) checkText(ctx context.Context) string {
	m, now := r.earlier, checkRecord{}
	if r.engine != nil {
		if state, err := r.engine.Journal.Load(ctx); err == nil {
			now = summarise(state)
			m.Questions = slices.DeleteFunc(m.Questions, func(q string) bool {
				return slices.ContainsFunc(state.Answers, func(a gate.Answer) bool { return a.Question == q })
			})
		}
	}
	if r.Carrier != nil {
		now.State = r.Carrier.Pack(ctx)
	}
	if r.Report == nil {
		now.Review = "" // an older store must not pass for the latest
	}
	if !m.checksRead {
		return "" // so that the next run looks further back
	}
	now.Summary = r.summary
	m.absorb(now)
	m.Pull = r.pull.Number
	return m.encode()
}

func summarise(state *journal.State) checkRecord {
	m := checkRecord{Decisions: state.Events, Questions: state.OpenQuestions()}
	m.ByHand = slices.ContainsFunc(state.Reviews, func(r *report.Report) bool { return !r.Automatic })
	if latest := state.Latest(); latest != nil {
		m.Review = latest.ID
		m.Blockers = slices.DeleteFunc(slices.Clone(trackedOf(state)), func(t report.TrackedFinding) bool { return !t.HasBlocked })
		for _, f := range app.Unwaived(latest, state) {
			m.Findings = append(m.Findings, report.Finding{ID: f.ID, File: f.File, Title: f.Title, Anchor: f.Anchor, Severity: f.Severity})
		}
	}
	return m
}
