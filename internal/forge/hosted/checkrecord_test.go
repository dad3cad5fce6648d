package hosted

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/lensgate/lensgate/internal/state/journal"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
	"github.com/lensgate/lensgate/report"
)

func TestARecordThatIsTooLargeGivesUpNoOpenBlockerInSilence(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	noise := func(words int) (text string) {
		for range words {
			text += fmt.Sprintf("%x", random.Uint64())
		}
		return text
	}
	for _, c := range []struct {
		open, closed       int
		history, overflows bool
	}{{5, 0, true, false}, {5, 500, true, false}, {500, 0, false, false}, {5000, 0, false, true}} {
		m := checkRecord{Review: "r"}
		for i := range c.open + c.closed {
			blocker := report.TrackedFinding{Status: report.StatusOpen, History: []byte(strconv.Quote(noise(30)))}
			blocker.Finding = report.Finding{ID: fmt.Sprint(i), Severity: report.High, Title: noise(3)}
			if i >= c.open {
				blocker.Status = report.StatusFixed
			}
			m.Blockers = append(m.Blockers, blocker)
		}
		text := m.encode()
		kept, ok := decodeCheckRecord(text)
		assert.Equal(t, "it fits and opens", ok && len(text) <= longestRecord, true)
		assert.Equal(t, fmt.Sprint(c, ": some were left out"), len(kept.Blockers) < len(m.Blockers), c.closed > 0 || c.overflows)
		events := kept.lostBlockers(&journal.State{})
		recovered := events[0].(journal.Recovered).Findings
		assert.Equal(t, fmt.Sprint(c, ": all that are open are recovered"), len(recovered) >= c.open, !c.overflows)
		assert.Equal(t, fmt.Sprint(c, ": with their history"), recovered[0].History != nil, c.history)
		assert.Equal(t, fmt.Sprint(c, ": a person is asked"), len(events) == 2, c.overflows)
	}
}

func TestARecordGivesUpWhatMattersLeastFirst(t *testing.T) {
	m := checkRecord{
		State: Pointer{Data: "store"}, Summary: journal.Explanation{Key: "summary"}, Findings: []report.Finding{{ID: "minor"}},
		Blockers:  []report.TrackedFinding{{Status: report.StatusOpen}, {Status: report.StatusFixed}},
		Decisions: journal.Events{journal.Allowed{}}, Questions: []string{"Why?", "How?"},
	}
	for _, want := range []string{ // the store, the summary, findings, blockers, decisions, questions, whether it overflowed
		"0 7 1 2 1 2 false", "0 0 1 2 1 2 false", "0 0 0 2 1 2 false", "0 0 0 1 1 2 false",
		"0 0 0 1 0 2 false", "0 0 0 0 0 2 true", "0 0 0 0 0 1 true",
	} {
		m = m.smaller()
		got := fmt.Sprint(len(m.State.Data), len(m.Summary.Key), len(m.Findings), len(m.Blockers),
			len(m.Decisions), len(m.Questions), m.Overflowed)
		assert.Equal(t, "what is left", got, want)
	}
}

func FuzzCheckRecord(f *testing.F) {
	seeded.Corpus(f, `{"version":1,"pull":7,"decisions":[{"version":1,"kind":"allowed","at":"2026-01-02T03:04:05Z"}],"questions":["why"],"review":"r","state":{"run":3}}`,
		`{"version":1,"pull":7,"findings":[{"id":"ab12","severity":"high"}],"by_hand":true}`, checkRecord{Pull: 7}.encode())
	f.Fuzz(func(t *testing.T, text string) {
		var packed bytes.Buffer
		w, _ := flate.NewWriter(&packed, flate.BestSpeed)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
		for _, check := range []string{text, recordOpen + base64.StdEncoding.EncodeToString(packed.Bytes()) + recordClose} {
			if m, ok := decodeCheckRecord(check); ok {
				again, ok := decodeCheckRecord(m.encode())
				if !ok || again.encode() != m.encode() || len(m.encode()) > longestRecord {
					t.Errorf("%+v does not survive another check", m)
				}
			}
		}
	})
}
