package forgetest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/lensgate/lensgate/internal/forge"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
)

func records(t *testing.T, s Site) {
	recorder, ok := s.Forge.(forge.Recorder)
	if !ok {
		t.Skip("the forge keeps no records behind statuses")
	}
	const name = "lensgate/record"
	ctx := t.Context()
	record, mark := strings.Repeat("r", 65_500), strings.Repeat("m", 240)
	succeed(s.Forge.SetStatus(ctx, s.Head, forge.Status{Name: "lensgate/gate", State: forge.Pending, Text: "other"}))
	succeed(s.Forge.SetStatus(ctx, s.Head, forge.Status{Name: name, State: forge.Passed, Text: "first"}))
	address := must(recorder.Keep(ctx, s.Head, name, record))
	succeed(s.Forge.SetStatus(ctx, s.Head, forge.Status{Name: name, State: forge.Passed, Text: mark}))

	all := must(recorder.OwnStatuses(ctx, s.Head, name))
	assert.Equal(t, "the first status, and the last", all[0].Text+all[len(all)-1].Text, "first"+mark)
	assert.Equal(t, "it has a time", all[0].At.IsZero(), false)
	assert.Equal(t, "the address fits a status", len(address) <= 80 && !strings.Contains(address, " "), true)
	assert.Equal(t, "the record is whole", must(recorder.Kept(ctx, s.Head, address)) == record, true)
	_, err := s.ReadOnly.(forge.Recorder).Keep(ctx, s.Head, name, record)
	assert.Equal(t, "without the right", errors.Is(err, forge.ErrForbidden), true)
}

// A forge may show all remarks on a line as one conversation, but each finding is kept current by itself.
func findingsOnOneLine(t *testing.T, s Site) {
	ctx := t.Context()
	first, second := onLines(0, 5), onLines(0, 5)
	first.Body, second.Body = "<!-- lensgate:finding MQ== -->\n\nOne.", "<!-- lensgate:finding Mg== -->\n\nTwo."
	succeed(s.Forge.Review(ctx, s.Number, s.review(first, second)))
	var bodies []string
	for _, thread := range must(s.Forge.Threads(ctx, s.Number)) {
		bodies = append(bodies, thread.Remarks[0].Body)
	}
	assert.Equal(t, "the threads", fmt.Sprint(bodies), fmt.Sprint([]string{first.Body, second.Body}))
}
