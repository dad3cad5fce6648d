package hosted

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/lensgate/lensgate/gate"
	"github.com/lensgate/lensgate/internal/app"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/report"
)

// A checkRecord is what must outlast a lost store. It is hidden in the text of each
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
	// Overflowed is set if some open blockers did not fit.
	Overflowed bool `json:"overflowed,omitempty"`

	checksRead bool      // earlier checks have been read
	checks     []int64   // the ids of the checks whose records were read
	firstCheck time.Time // when the first other check on this head started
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

// smaller returns the record without the part that matters least. No loss lets an open blocker or a question through.
func (m checkRecord) smaller() checkRecord {
	open := slices.DeleteFunc(slices.Clone(m.Blockers), func(t report.TrackedFinding) bool {
		return t.Status != report.StatusOpen
	})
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
			open[i].History = nil
			f := &open[i].Finding
			f.Detail, f.Suggestion, f.Replacement, f.Replaces = "", "", "", ""
			f.AlsoTitled, f.Check = nil, nil
		}
		m.Blockers = open
	case len(open) > len(m.Decisions):
		m.Blockers = open[:len(open)/2]
		m.Overflowed = true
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

// lostBlockers returns the events that give a store back the blockers that it lacks.
func (m checkRecord) lostBlockers(state *journal.State) (events []journal.Event) {
	behind := m.Review != "" && !slices.ContainsFunc(state.Events, func(e journal.Event) bool {
		start, ok := e.(journal.ReviewStarted)
		return ok && start.ID == m.Review
	})
	have := trackedOf(state)
	lost := slices.DeleteFunc(slices.Clone(m.Blockers), func(t report.TrackedFinding) bool {
		return !behind && containsFinding(have, t)
	})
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
	r := state.Latest()
	if r != nil {
		subject = gate.Subject{Content: r.Change.Content, State: r.Change.State, Files: r.Files}
	}
	return state.Tracked(gate.Policy{}, subject)
}

func containsFinding(list []report.TrackedFinding, t report.TrackedFinding) bool {
	return slices.ContainsFunc(list, func(other report.TrackedFinding) bool { return other.Finding.ID == t.Finding.ID })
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

// merge adds a later record. Runs can overlap, so neither need hold all of the other.
func (m *checkRecord) merge(later checkRecord) {
	for _, e := range later.Decisions {
		if isDecision(e) && !slices.ContainsFunc(m.Decisions, func(have journal.Event) bool { return sameDecision(have, e) }) {
			m.Decisions = append(m.Decisions, e)
		}
	}
	m.Questions = slices.Compact(slices.Sorted(slices.Values(append(m.Questions, later.Questions...))))
	m.ByHand = m.ByHand || later.ByHand
	m.Summary = cmp.Or(later.Summary, m.Summary)
	if later.Review != "" {
		m.Review = later.Review
		m.Findings = later.Findings
		m.State = later.State
		m.Overflowed = later.Overflowed
		unknown := slices.DeleteFunc(slices.Clone(m.Blockers), func(t report.TrackedFinding) bool {
			return containsFinding(later.Blockers, t)
		})
		m.Blockers = slices.Concat(later.Blockers, unknown)
		slices.SortStableFunc(m.Blockers, func(a, b report.TrackedFinding) int { return sortRank(a) - sortRank(b) })
	}
}

// sortRank sorts open findings before all others.
func sortRank(t report.TrackedFinding) int {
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

// recordOf returns the record of a store's state.
func recordOf(state *journal.State) checkRecord {
	m := checkRecord{Decisions: state.Events, Questions: state.OpenQuestions()}
	m.ByHand = slices.ContainsFunc(state.Reviews, func(r *report.Report) bool { return !r.Automatic })
	latest := state.Latest()
	if latest != nil {
		m.Review = latest.ID
		m.Blockers = slices.DeleteFunc(slices.Clone(trackedOf(state)), func(t report.TrackedFinding) bool {
			return !t.HasBlocked
		})
		for _, f := range app.Unwaived(latest, state) {
			brief := report.Finding{ID: f.ID, File: f.File, Title: f.Title, Anchor: f.Anchor, Severity: f.Severity}
			m.Findings = append(m.Findings, brief)
		}
	}
	return m
}
