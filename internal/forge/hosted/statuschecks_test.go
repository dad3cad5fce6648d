package hosted

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/seeded"
)

// A shelf is a recorder whose records, unlike its statuses, can be changed.
type shelf struct {
	statuses []forge.PostedStatus
	records  map[string]string
	fault    error
}

func (s *shelf) SetStatus(_ context.Context, _ string, status forge.Status) error {
	s.statuses = append(s.statuses, forge.PostedStatus{Text: status.Text})
	return nil
}

func (s *shelf) OwnStatuses(context.Context, string, string) ([]forge.PostedStatus, error) {
	return s.statuses, nil
}

func (s *shelf) Keep(_ context.Context, _, _, text string) (string, error) {
	address := fmt.Sprint(len(s.statuses))
	s.records[address] = text
	return address, s.fault
}

func (s *shelf) Kept(_ context.Context, _, address string) (string, error) {
	text, ok := s.records[address]
	if !ok {
		return "", forge.ErrGone
	}
	return text, s.fault
}

func (s *shelf) checker() *statusChecks {
	return &statusChecks{Statuses: s, recorder: s, fetched: map[string]string{}}
}

func (s *shelf) run(t *testing.T, conclusion forge.Conclusion, review string) {
	check, _ := s.checker().StartCheck(t.Context(), "lensgate", "abc", "", "a job")
	outcome := forge.Outcome{Conclusion: conclusion, Title: "größe " + review, Text: checkRecord{Pull: 7, Review: review}.encode()}
	finished, _ := s.checker().FinishCheck(t.Context(), check, outcome)
	assert.Equal(t, "finished", finished, s.fault == nil)
}

// read returns what the next run would take from the records.
func (s *shelf) read(t *testing.T) string {
	checks, err := s.checker().Checks(t.Context(), "lensgate", "abc")
	if err != nil {
		return err.Error()
	}
	var all checkRecord
	for i := range checks {
		record, _ := decodeCheckRecord(checks[len(checks)-1-i].Text)
		all.merge(record)
	}
	return fmt.Sprintf("review %s, %d question(s)", all.Review, len(all.Questions))
}

func TestARecordThatIsLostOrSwappedAsksAPerson(t *testing.T) {
	const first, second = "1", "3" // their addresses
	for want, spoil := range map[string][]func(*shelf){
		"review held, 0 question(s)": {func(*shelf) {}, func(s *shelf) { delete(s.records, first) }},
		"review clean, 1 question(s)": {
			func(s *shelf) { delete(s.records, second) },
			func(s *shelf) { s.records[second] = s.records[first] },
		},
		"unreachable": {func(s *shelf) { s.fault = errors.New("unreachable") }},
	} {
		for _, spoil := range spoil {
			s := &shelf{records: map[string]string{}}
			s.run(t, forge.Success, "clean")
			s.run(t, forge.Failure, "held")
			spoil(s)
			assert.Equal(t, "what is read", s.read(t), want)
		}
	}
}

func TestAHoldWhoseRecordWasNotKeptAsksAPerson(t *testing.T) {
	s := &shelf{records: map[string]string{}, fault: errors.New("full")}
	s.run(t, forge.Failure, "held")
	s.fault = nil
	assert.Equal(t, "what is read", s.read(t), "review , 1 question(s)")

	s.run(t, forge.Success, "answered")
	assert.Equal(t, "once a later run has taken that over", s.read(t), "review answered, 0 question(s)")
	checks, _ := s.checker().Checks(t.Context(), "lensgate", "abc")
	assert.Equal(t, "the newest", fmt.Sprintln(checks[0].Title, checks[0].Job, checks[0].Conclusion), "größe answered a job success\n")
}

func FuzzRunMark(f *testing.F) {
	seeded.Corpus(f, fmt.Sprintf(beganFormat, 12, "a+job"), fmt.Sprintf(endedFormat, 12, forge.Failure, 7, "3", digestOf("")))
	f.Fuzz(func(t *testing.T, text string) {
		if run, ok := readRunMark(text); ok && (run.ID <= 0 || run.Done && run.digest == "") {
			t.Errorf("read %+v", run)
		}
	})
}
